//! Validates, optimizes and specializes SPIR-V in memory. Any thread may call any function.
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let words = whittle::words_from_bytes(&std::fs::read("shader.spv")?)?;
//! let small = whittle::optimize(&words, &["-Os", "--strip-debug"])?;
//! std::fs::write("small.spv", small.to_bytes())?;
//!
//! let fixed = whittle::specialize(&words, &[whittle::Constant::new("RADIUS", 4)], &[])?;
//! let for_wgpu: std::borrow::Cow<[u32]> = fixed.words.into();
//! # Ok(())
//! # }
//! ```

#![deny(missing_docs, unsafe_op_in_unsafe_fn)]

mod ffi;

use std::ffi::{CStr, CString};
use std::fmt;
use std::os::raw::c_char;

/// A module, a flag or a constant is wrong. It displays the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// An optimized module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The module, as Vulkan and wgpu take it.
    pub words: Vec<u32>,
    /// What the user should know of the run; usually empty.
    pub warnings: Vec<String>,
}

impl Output {
    /// The module, as a .spv file holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect()
    }
}

/// A value for one specialization constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    name_or_id: String,
    value: String,
}

impl Constant {
    /// The constant is given by its name or its `SpecId`. The value is a number or a boolean.
    pub fn new(name_or_id: impl fmt::Display, value: impl fmt::Display) -> Self {
        Self {
            name_or_id: name_or_id.to_string(),
            value: value.to_string(),
        }
    }
}

/// The words of a .spv file, whose bytes need no alignment.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let words = bytes.chunks_exact(4);
    if !words.remainder().is_empty() {
        let size = bytes.len();
        return Err(Error(format!(
            "this is no SPIR-V module: its size, {size} bytes, is no multiple of 4"
        )));
    }
    Ok(words
        .map(|b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]))
        .collect())
}

/// Validates the module and runs flags of the command line on it. With no pass, `-O` runs.
pub fn optimize(words: &[u32], flags: &[&str]) -> Result<Output, Error> {
    specialize(words, &[], flags)
}

/// Freezes the given constants, leaves the others open, and goes on as [`optimize`].
pub fn specialize(words: &[u32], constants: &[Constant], flags: &[&str]) -> Result<Output, Error> {
    let flags = Texts::new(flags.iter().copied())?;
    let names = Texts::new(constants.iter().map(|each| each.name_or_id.as_str()))?;
    let values = Texts::new(constants.iter().map(|each| each.value.as_str()))?;
    let pairs = names.pointers.iter().zip(&values.pointers);
    let constants: Vec<_> = pairs
        .map(|(&name_or_id, &value)| ffi::RawConstant { name_or_id, value })
        .collect();
    // SAFETY: each pointer comes with its count, and all outlive the call.
    let result = unsafe {
        ffi::whittle_specialize(
            words.as_ptr(),
            words.len(),
            constants.as_ptr(),
            constants.len(),
            flags.pointers.as_ptr(),
            flags.pointers.len(),
        )
    };
    let warnings = warnings_or_error(&result)?;
    // SAFETY: a result without an error owns that many words.
    let words = unsafe { std::slice::from_raw_parts(result.words, result.word_count) }.to_vec();
    Ok(Output { words, warnings })
}

/// Takes the options of `whittle validate`. For a valid module, it returns the warnings.
pub fn validate(words: &[u32], flags: &[&str]) -> Result<Vec<String>, Error> {
    let flags = Texts::new(flags.iter().copied())?;
    let (first, count) = (flags.pointers.as_ptr(), flags.pointers.len());
    // SAFETY: each pointer comes with its count, and all outlive the call.
    warnings_or_error(&unsafe { ffi::whittle_validate(words.as_ptr(), words.len(), first, count) })
}

/// The library's version, such as "0.1.0".
pub fn version() -> String {
    // SAFETY: it is a string literal.
    unsafe { text_at(ffi::whittle_version()) }.unwrap_or_default()
}

/// Strings for C.
struct Texts {
    pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl Texts {
    fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Result<Self, Error> {
        let for_c = |text: &str| {
            CString::new(text).map_err(|_| Error(format!("{text:?} holds a null character")))
        };
        let owners = texts.map(for_c).collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            pointers: owners.iter().map(|text| text.as_ptr()).collect(),
            _owners: owners,
        })
    }
}

fn warnings_or_error(result: &ffi::RawResult) -> Result<Vec<String>, Error> {
    // SAFETY: each is null, or a string that lasts as long as the result.
    let (error, warnings) = unsafe {
        let warnings = ffi::whittle_result_warnings(result);
        (text_at(result.error), text_at(warnings))
    };
    match error {
        Some(message) => Err(Error(message)),
        None => Ok(warnings
            .unwrap_or_default()
            .lines()
            .map(String::from)
            .collect()),
    }
}

/// # Safety
///
/// `pointer` is null or points to a string of C.
unsafe fn text_at(pointer: *const c_char) -> Option<String> {
    // SAFETY: by the contract above.
    (!pointer.is_null()).then(|| {
        unsafe { CStr::from_ptr(pointer) }
            .to_string_lossy()
            .into_owned()
    })
}
