"""libwhittle.so, through its C functions."""

import ctypes as c
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.library import Result

SHADER = """#version 450
layout(constant_id = 0) const int MODE = 0;
layout(constant_id = 1) const float GAIN = 2;
layout(binding = 0) buffer Data { float value; };
void main() { float x = value; if (MODE == 1) x = sqrt(x); value = x * GAIN; }
"""
SCALAR_LAYOUT = """#version 450
#extension GL_EXT_scalar_block_layout : require
layout(scalar, binding = 0) buffer Data { float a; vec4 b; };
void main() { b = vec4(a); }
"""


def strings(texts):
    return (c.c_char_p * len(texts))(*(text and text.encode() for text in texts))


@pytest.fixture
def library(built):
    loaded = c.CDLL(str(built("lib/libwhittle.so")))
    loaded.whittle_optimize.restype = loaded.whittle_specialize.restype = Result
    loaded.whittle_validate.restype = Result
    loaded.whittle_version.restype = loaded.whittle_result_warnings.restype = c.c_char_p
    return loaded


@pytest.fixture
def call(library):
    """Gives the module's bytes, or the error's text."""

    def run(binary, flags=(), constants=None):
        module = binary, c.c_size_t(len(binary) // 4)
        steps = strings(flags), c.c_size_t(len(flags))
        if constants is None:
            result = library.whittle_optimize(*module, *steps)
        else:
            pairs = strings([text for pair in constants.items() for text in pair])
            result = library.whittle_specialize(*module, pairs, c.c_size_t(len(constants)), *steps)
        assert (result.words is None) != (result.error is None)
        words = result.words and c.string_at(result.words, 4 * result.word_count)
        answer = words or result.error.decode()
        for _ in range(2):
            library.whittle_result_free(c.byref(result))
        return answer

    return run


def test_results_equal_the_programs(call, whittle, compile_glsl):
    module = compile_glsl(SHADER)

    def program(*flags):
        return whittle(*flags, module, "-o", "-", text=False).stdout

    binary = module.read_bytes()
    assert call(binary) == program("-O")
    assert call(binary, ["-Os", "--strip-debug"]) == program("-Os", "--strip-debug")
    specialized = call(binary, constants={"MODE": "0"})
    assert specialized == program("--specialize=MODE=0", "-O")
    assert len(specialized) < len(call(binary, constants={"0": "1"})) < len(call(binary))


def test_faults_are_values_and_nothing_is_printed(call, library, compile_glsl, capfd):
    binary = compile_glsl(SHADER).read_bytes()
    assert "empty" in call(b"")
    assert "cut short" in call(binary[:-4])
    assert "did you mean '--strip-debug'" in call(binary, ["--strip-debgu"])
    assert "null" in call(binary, [None])
    assert "null" in call(binary, constants={"MODE": None})
    assert "ABSENT" in call(binary, constants={"ABSENT": "1"})
    assert b"null" in library.whittle_optimize(None, c.c_size_t(9), None, c.c_size_t(0)).error
    assert capfd.readouterr() == ("", "")


def test_an_invalid_module_is_refused_unless_validation_is_skipped(call, compile_glsl):
    binary = compile_glsl(SCALAR_LAYOUT).read_bytes()
    vulkan = "--target-env=vulkan1.1"
    assert "must not straddle" in call(binary, [vulkan])
    assert "must not straddle" in call(binary, [vulkan], constants={})
    assert isinstance(call(binary, [vulkan, "--skip-validation"]), bytes)
    assert isinstance(call(binary, [vulkan, "--scalar-block-layout"]), bytes)


def test_validate_gives_the_input_back_or_says_what_is_wrong(library, compile_glsl):
    binary = compile_glsl(SCALAR_LAYOUT).read_bytes()

    def validate(*flags):
        module = binary, c.c_size_t(len(binary) // 4)
        result = library.whittle_validate(*module, strings(flags), c.c_size_t(len(flags)))
        answer = result.error or library.whittle_result_warnings(c.byref(result))
        if result.error is None:
            assert c.string_at(result.words, 4 * result.word_count) == binary
        library.whittle_result_free(c.byref(result))
        return answer and answer.decode()

    assert validate() is None
    assert "must not straddle" in validate("--target-env", "vulkan1.1")
    assert validate("--target-env=vulkan1.1", "--scalar-block-layout") is None
    assert "opengl4.5" in validate("--target-env=opengl4.5", "--skip-block-layout")
    assert "-O" in validate("-O")


def test_threads_do_not_disturb_each_other(call, compile_glsl):
    binary = compile_glsl(SHADER).read_bytes()
    sets = [{"MODE": str(index % 2), "GAIN": str(index)} for index in range(400)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda constants: call(binary, constants=constants), sets))
    assert results == [call(binary, constants=constants) for constants in sets]
    assert len(set(results)) == len(sets)


def test_the_version_is_the_programs(library, whittle):
    assert whittle("--version").stdout == f"whittle {library.whittle_version().decode()}\n"
