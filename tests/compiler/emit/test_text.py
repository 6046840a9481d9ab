from rocclr_py.compiler.emit.text import Text, string_literal
from rocclr_py.compiler.ir.debug import Location


def test_assignments_that_nothing_reads_are_dropped():
    text = Text()
    text.assign("s1", "1")
    text.assign("s2", "s1 + s3")
    text.assign("s3", "s2")
    text.assign("s4", "s1")
    text.line("use(s4);")
    assert text.render() == "s1 = 1;\ns4 = s1;\nuse(s4);\n"


def test_a_file_name_stays_text():
    assert string_literal('a"\\\n??/é1') == r'"a\042\134\012\077\077/\303\2511"'
    text = Text()
    text.location = Location('x"\n#error', 3)
    text.line("f();")
    assert text.render().splitlines() == [r'#line 3 "x\042\012#error"', "f();"]
