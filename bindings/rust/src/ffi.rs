//! include/whittle/whittle.h, in Rust.

use std::os::raw::{c_char, c_void};

#[repr(C)]
pub struct RawResult {
    pub words: *const u32,
    pub word_count: usize,
    pub error: *const c_char,
    owner: *mut c_void,
}

impl Drop for RawResult {
    fn drop(&mut self) {
        // SAFETY: only the library makes a RawResult.
        unsafe { whittle_result_free(self) }
    }
}

#[repr(C)]
pub struct RawConstant {
    pub name_or_id: *const c_char,
    pub value: *const c_char,
}

extern "C" {
    pub fn whittle_specialize(
        words: *const u32,
        word_count: usize,
        constants: *const RawConstant,
        constant_count: usize,
        flags: *const *const c_char,
        flag_count: usize,
    ) -> RawResult;
    pub fn whittle_validate(
        words: *const u32,
        word_count: usize,
        flags: *const *const c_char,
        flag_count: usize,
    ) -> RawResult;
    pub fn whittle_result_warnings(result: *const RawResult) -> *const c_char;
    fn whittle_result_free(result: *mut RawResult);
    pub fn whittle_version() -> *const c_char;
}
