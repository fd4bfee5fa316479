import pytest

from agentix.code.symbols import outline_of, symbols_of

TYPESCRIPT = """/**
 * A cart.
 */
@sealed
export class Cart<T> extends Base<T> implements Sized {
  // Adds up.
  total(
    rate: number, // per cent
  ): number {
    return this.sum(tax.of(rate));
  }
  clear = () => new Empty();
}
export interface Sized { size(): number }
export const make = async (n: number) => n;
type Id = string;
enum Colour { Red }
"""
GO = """package shop

// Cart holds items.
type Cart[T any] struct {
	Base
}

type Sized interface { Size() int }

// Total adds up.
func (c *Cart[T]) Total(rate int) int {
	return tax.Of(rate)
}
"""
RUST = """/// A cart.
#[derive(Debug)]
pub struct Cart<T> { items: Vec<T> }

impl<T> Sized for Cart<T> {
    /// Adds up.
    fn total(&self) -> u32 {
        tax::of(1)
    }
}
mod inner { pub trait Sized { fn size(&self); } }
"""
JAVA = """package shop;

/** A cart. */
public class Cart extends Base<Item> {
    Cart() {}

    /**
     * Adds up.
     */
    public int total(int rate) {
        return Tax.of(rate).round();
    }
}
"""
PYTHON = '''class Cart(base.Base[T]):
    """
    A cart.
    """

    @property
    async def total(self, rate="#"):  # per cent
        return (
            tax.of(rate)
        )
        # nothing more
'''
JAVASCRIPT = """exports.total = function (a) { return <Row x={a} />; };
Cart.prototype.clear = function () {};
export default () => 1;
"""
EXPECTED = {
    "a.ts": (TYPESCRIPT, [
        ("Cart", "class", 5, 13, "class Cart<T> extends Base<T> implements Sized", "A cart."),
        ("Cart.total", "method", 7, 11, "total(rate: number): number", "Adds up."),
        ("Cart.clear", "method", 12, 12, "clear = () =>", ""),
        ("Sized", "interface", 14, 14, "export interface Sized", ""),
        ("Sized.size", "method", 14, 14, "size(): number", ""),
        ("make", "function", 15, 15, "export const make = async (n: number) =>", ""),
        ("Id", "type", 16, 16, "type Id", ""),
        ("Colour", "enum", 17, 17, "enum Colour", ""),
    ]),
    "a.go": (GO, [
        ("Cart", "struct", 4, 6, "type Cart[T any] struct", "Cart holds items."),
        ("Sized", "interface", 8, 8, "type Sized interface", ""),
        ("Sized.Size", "method", 8, 8, "Size() int", ""),
        ("Cart.Total", "method", 11, 13, "func (c *Cart[T]) Total(rate int) int", "Total adds up."),
    ]),
    "a.rs": (RUST, [
        ("Cart", "struct", 3, 3, "pub struct Cart<T>", "A cart."),
        ("Cart.total", "method", 7, 9, "fn total(&self) -> u32", "Adds up."),
        ("inner", "module", 11, 11, "mod inner", ""),
        ("inner.Sized", "trait", 11, 11, "pub trait Sized", ""),
        ("inner.Sized.size", "method", 11, 11, "fn size(&self)", ""),
    ]),
    "A.java": (JAVA, [
        ("Cart", "class", 4, 13, "public class Cart extends Base<Item>", "A cart."),
        ("Cart.Cart", "method", 5, 5, "Cart()", ""),
        ("Cart.total", "method", 10, 12, "public int total(int rate)", "Adds up."),
    ]),
    "a.py": (PYTHON, [
        ("Cart", "class", 1, 10, "class Cart(base.Base[T])", "A cart."),
        ("Cart.total", "method", 7, 10, 'async def total(self, rate="#")', ""),
    ]),
    "a.jsx": (JAVASCRIPT, [
        ("total", "function", 1, 1, "exports.total = function (a)", ""),
        ("Cart.clear", "method", 2, 2, "Cart.prototype.clear = function ()", ""),
        ("default", "function", 3, 3, "export default () =>", ""),
    ]),
}  # fmt: skip


@pytest.mark.parametrize("path", EXPECTED)
def test_symbols(path):
    text, expected = EXPECTED[path]
    assert [(*s[:4], s.signature, s.doc) for s in symbols_of(path, text)] == expected
    assert not outline_of(path, text).partial


@pytest.mark.parametrize(
    ("path", "owner", "calls", "bases"),
    [
        ("a.ts", "Cart.total", ["tax.of", "this.sum"], ["Base", "Sized"]),
        ("a.go", "Cart.Total", ["tax.Of"], ["Base"]),
        ("a.rs", "Cart.total", ["tax.of"], ["Sized"]),
        ("A.java", "Cart.total", [".round", "Tax.of"], ["Base"]),
        ("a.py", "Cart.total", ["property", "tax.of"], ["base.Base"]),
        ("a.jsx", "total", ["Row"], None),
    ],
)
def test_calls_and_bases(path, owner, calls, bases):
    outline = outline_of(path, EXPECTED[path][0])
    assert (outline.calls[owner], outline.bases.get("Cart")) == (calls, bases)


@pytest.mark.parametrize(
    ("path", "start"),
    [
        ("a.ts", "interface A {\n  <T>(a: T): B<T>\n  // Or:\n  <T>(): T[]\n  <T>(b: T): T\n}\n"),
        ("a.ts", "export type * from './b'\nexport type * as c from './c'\n\n\n\n\n"),
        ("a.ts", "const a = f<typeof import('./b')>()\n\n\n\n\n\n"),
        ("a.tsx", 'const a = <a href="/?b=1&c_d=2" />\n\n\n\n\n\n'),
    ],
)
def test_valid_source_that_the_grammar_lacks_is_read_whole(path, start):
    outline = outline_of(path, start + "function last() {}")
    assert not outline.partial
    assert outline.symbols[-1][:3] == ("last", "function", 7)
    assert len(outline.imports) == start.count(" from ")


def test_a_rust_example_in_documentation_is_a_test():
    assert outline_of("a.rs", "/// ```\n/// f();\n/// ```\npub fn f() {}").has_tests
    assert not outline_of("a.rs", "/// Of `f`.\npub fn f() {}").has_tests


@pytest.mark.parametrize("path", EXPECTED)
def test_text_cut_anywhere_gives_what_can_be_parsed(path):
    text = EXPECTED[path][0]
    for end in range(len(text)):
        for each in symbols_of(path, text[:end]):
            assert 1 <= each.start_line <= each.end_line <= text.count("\n", 0, end) + 1


def test_a_syntax_error_marks_the_file_and_spares_its_other_symbols():
    outline = outline_of("a.py", "def good(): pass\n\nx = = 1\n\ndef also(): pass\n")
    assert (outline.partial, [s.name for s in outline.symbols]) == (True, ["good", "also"])
    assert not outline_of("a.py", "f(token=[redacted:secret])").partial


def body_hash(path, text):
    return symbols_of(path, text)[0].hash


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        (
            "a.py",
            "def f(a,b): return g(a,'x')",
            'def f(\n a,\n b,\n):\n  # why\n  return g(a, "x")',
        ),
        ("a.py", "def f():\n return a+b", 'def f():\n    """Sum."""\n    return (\n a\n + b\n)'),
        ("a.py", "def f():\n if a:\n  b\n c", "def f():\n if a:\n  b\n  # x\n\n c\n # y"),
        (
            "a.ts",
            "function f(a){return g('x')}",
            '// c\nfunction f(a) {\n return g("x",); /* c */}',
        ),
        ("a.go", "package a\nfunc f(){g(1)}", "package a\n\nfunc f() {\n\tg(\n1, // c\n)\n}"),
        ("a.rs", "fn f(){g(1)}", "/// Doc.\nfn f() {\n    g(1,) // c\n}"),
        ("A.java", "class A{int f(){return 1;}}", "class A {\n /** c */ int f() { return 1; }\n}"),
    ],
)
def test_comments_and_formatting_leave_a_hash_alone(path, one, other):
    assert body_hash(path, one) == body_hash(path, other)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "def f():\n if a:\n  b\n c", "def f():\n if a:\n  b\n  c"),
        ("a.py", "def f(): return 'a b'", "def f(): return 'ab'"),
        ("a.py", "def f(): return 'a # b'", "def f(): return 'a # c'"),
        ("a.py", "def f(): return (a,)", "def f(): return (a)"),
        ("a.py", "def f(): return b * (a,)", "def f(): return b * (a)"),
        ("a.py", "def f(): return d[a,]", "def f(): return d[a]"),
        ("a.py", "def f(): return (a + b) * c", "def f(): return a + b * c"),
        ("a.py", "@one\ndef f(): pass", "@two\ndef f(): pass"),
        ("a.js", "function f() { return `a b` }", "function f() { return `ab` }"),
        ("a.js", "function f() { return /a b/ }", "function f() { return /ab/ }"),
        ("a.rs", "#[inline]\nfn f() {}", "#[cold]\nfn f() {}"),
        ("a.rs", "fn f() -> T { g() }", "fn f() -> T { g(); }"),
        ("A.java", "class A { Object o = 'a'; }", 'class A { Object o = "a"; }'),
    ],
)
def test_meaning_changes_a_hash(path, one, other):
    assert body_hash(path, one) != body_hash(path, other)
