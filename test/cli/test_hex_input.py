"""Modules that are given as hexadecimal text."""

import struct
from pathlib import Path

import pytest


def words_of(binary):
    return struct.unpack(f"<{len(binary) // 4}I", binary)


def big_endian(binary):
    return struct.pack(f">{len(binary) // 4}I", *words_of(binary))


def lines_of(numbers, per_line=8):
    numbers = list(numbers)
    rows = [numbers[at : at + per_line] for at in range(0, len(numbers), per_line)]
    return "".join(",".join(row) + ",\n" for row in rows)


FORMS = {
    "words": lambda binary: lines_of(f"0x{word:08x}" for word in words_of(binary)),
    "short-words": lambda binary: " ".join(f"X{word:X}" for word in words_of(binary)),
    "bytes": lambda binary: lines_of(f"0x{byte:02x}" for byte in binary),
    "big-endian-bytes": lambda binary: "\t".join(f"x{byte:x}" for byte in big_endian(binary)),
    "stream": lambda binary: binary.hex("\n", -30),
    "big-endian-stream": lambda binary: big_endian(binary).hex(" ", 4).upper() + "\0",
    "c-array": lambda binary: f"static const uint32_t a[]=\n{{{FORMS['words'](binary)}}};\n",
    "comments": lambda binary: (
        "// 0x1\n/* 0x2\n*/{" + "/**/".join(map(hex, words_of(binary))) + "};"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_what_the_binary_does(form, shader, output_of, ok):
    text = FORMS[form](shader.read_bytes())
    Path("in.hex").write_text(text)
    expected = output_of("-O", shader)
    assert output_of("-O", "in.hex") == expected
    assert ok("-O", "-", "-o", "-", input=text.encode(), text=False).stdout == expected


@pytest.mark.parametrize("form", ["words", "stream", "c-array", "comments"])
def test_text_as_editors_save_it(form, shader, output_of, as_saved):
    Path("in.hex").write_bytes(as_saved(FORMS[form](shader.read_bytes())))
    assert output_of("in.hex") == output_of(shader)


@pytest.mark.parametrize("flags", [["-x"], ["--vn", "shader"]], ids=["words", "header"])
def test_the_text_that_glslang_writes_can_be_linked(flags, compile_glsl, output_of):
    source = "#version 450\nvoid main() {}"
    binary, text = compile_glsl(source, "a.comp"), compile_glsl(source, "b.comp", *flags)
    assert b"0x07230203" in text.read_bytes()
    assert output_of("link", text) == output_of("link", binary)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n 0x07230204, 0x1", "2:2: a module in hexadecimal must begin with the magic number"),
        ("00000000: 0302 2307", "1:1: a module in hexadecimal must begin with the magic number"),
        ("0x07230203,\r\n0x1g", "2:4: expected a hexadecimal digit"),
        ("0x07230203,\r0x, 0x1", "2:3: expected a hexadecimal digit"),
        ("\ufeff0x07230203 65536", "1:12: expected a number with 0x"),
        ("0x07230203 0x123456789", "1:12: the number has too many digits for a word"),
        ("0x03 0x02 0x230 0x07", "1:11: the number has too many digits for a byte"),
        ("03022307 0 0", "1:11: expected a hexadecimal digit"),
        ("03022307\n0001", "2:1: the last word is cut short"),
        ("0x07230203 /* 0x1", "1:12: the comment is not closed"),
        ("{0x07230203", "1:12: expected '}'"),
        ("{0x07230203} 0x1", "1:14: expected nothing after '}'"),
    ],
)
def test_a_fault_is_reported_with_its_place(text, message, shader, refused):
    Path("in.hex").write_bytes(text.encode())
    before = shader.read_bytes()
    assert f"in.hex:{message}" in refused("in.hex", "-o", shader)
    assert shader.read_bytes() == before


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"// 0x07230203\n#version 450\n", "compile GLSL or HLSL source first"),
        (b"#version 450\nconst uint a[] = {0x1u};\n", "compile GLSL or HLSL source first"),
        (b"xyz", "compile GLSL or HLSL source first"),
        (b"/* 0x07230203", "compile GLSL or HLSL source first"),
        (b"; SPIR-V\nOpCapability Shader\n", "assemble it"),
        ("0x07230203".encode("utf-16"), "UTF-16"),
    ],
)
def test_other_text_is_not_taken_for_hexadecimal(contents, cause, shader, refused):
    shader.write_bytes(contents)
    assert cause in refused(shader, "-o", "out.spv")
