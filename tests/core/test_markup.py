from dawnpost.core import markup


def test_a_terminal_s_colour_code_goes_whole():
    assert markup.one_line("\x1b[1;32mpassed\x1b[0m [ok]") == "passed [ok]"
