//! Definitions that do not start a statement of their own with a keyword.

use super::check;

#[test]
fn object_literals_and_assignments() {
    check(&[
        ("js", "module.exports = { async a() {}, b: () => 1, 'c': function () {}, LIMIT: 5 }", "a b c LIMIT"),
        (
            "ts",
            "export const Size = Object.freeze({ SMALL: 1, deep: { no: 2 } } as const)",
            "Size Size.SMALL Size.deep",
        ),
        (
            "js",
            "function plugin() { const o = { no: 1 }; run({ done: () => {} }); return { load() {} } }",
            "plugin plugin.load",
        ),
        ("js", "exports.a = function a() {}; module.exports.b = 5; exports.c = wrap(() => {})", "a b c"),
        ("js", "module.exports = function start() {}", "start"),
        ("js", "it(() => { function View(size: number) { return <p class='a' /> } })", "View"),
        ("js", "module.exports = class Pool { get() {} }", "Pool Pool.get"),
        (
            "js",
            "(function () { function Q() { this.n = 0 } Q.prototype.push = function () {}; Q.of = function () {} })()",
            "Q Q.n Q.push Q.of",
        ),
        ("js", "Q.prototype = { pop: function () {} }; Q.prototype.size = 0", "Q.pop Q.size"),
        ("php", "<?php define('LIMIT', 5); if (!f()) { function g() {} }", "LIMIT g"),
        (
            "ruby",
            "class A\n  define_method(:b) {}\n  alias_method :c, :b\n  alias :d :b\n  P = Struct.new(:x, :y)\nend\n",
            "A A.b A.c A.d A.P P.x P.y",
        ),
        ("julia", "area(r) = r * r\nshow(r)\n", "area"),
    ]);
}

#[test]
fn several_names_in_one_statement() {
    check(&[
        ("js", "var a = 1, b = f(x, y), c; export const { d, e: [f, ...g], h = no } = i", "a b c d f g h"),
        (
            "python",
            "a = b = 1\nc, (d, *e) = f(no=1)\ng: int; h = no == 2\nno[0] = no.no = 1\nif no: pass\n",
            "a b c d e g h",
        ),
        ("ruby", "class A\n  attr_reader :b,\n    :c\n  D, E = 1, 2\nend\n", "A A.b A.c A.D A.E"),
        ("crystal", "class A\n  attr_reader :b, :c\nend\n", "A A.b A.c"),
        ("php", "<?php class A { const int B = 1, C = 2; public $d = 1, $e; }", "A A.B A.C A.d A.e"),
        ("swift", "let a = 1, b = Map<K, V>()\nvar (c, d) = pair\nenum E { case f, g }", "a b c d E E.f E.g"),
        ("scala", "val a, b = 1\nval (c, d) = pair", "a b c d"),
        ("go", "var a, b = 1, 2\nvar c struct{ d, e int }", "a b c c.d c.e"),
        ("java", "class A { int b = 1, c; }", "A A.b A.c"),
        ("shell", "export A=1 B=2\nf() { local no=1; }\n", "A B f"),
        ("perl", "use constant {\n  A => f(1, no),\n  B => 2,\n};\nour ($c, @d);\n", "A B c d"),
        ("elixir", "defmodule A do\n  defstruct [:b, c: 1]\nend\n", "A A.b A.c"),
        ("haskell", "a, b, c :: Int\n", "a b c"),
    ]);
}

#[test]
fn fields_of_constructors() {
    check(&[
        (
            "kotlin",
            "class A(@field:Id val b: Map<K, V>, no: Int, private var c: Int = 0) : B(no)",
            "A A.b A.c",
        ),
        ("kotlin", "class A\n@Inject constructor(val b: B) {\n  val c = 1\n}", "A A.b A.c"),
        (
            "ts",
            "class A { constructor(@Inject(X) private b: B, no: C, readonly d = 1) { this.e = 1 } }",
            "A A.constructor A.b A.d",
        ),
        (
            "js",
            "class A { b; run() { this.c = 1; this.d = 1 } constructor() { this.b = this.c = 0 } }",
            "A A.b A.run A.d A.constructor A.c",
        ),
        (
            "c#",
            "record A(int B, Dictionary<K, V> C = null); class D(E e) { object I.F => 1; }",
            "A A.B A.C D D.e D.F",
        ),
        (
            "scala",
            "case class A[T](b: T, c: Int = 1)(no: X) extends B(no)\nclass D(val e: Int, no: Int)",
            "A A.b A.c D D.e",
        ),
        (
            "php",
            "<?php class A { function __construct(private ?B $b, $no) { $this->c = 1; } }",
            "A A.__construct A.b A.c",
        ),
        ("java", "record A(@Id(1) int b, List<C> c) {}", "A A.b A.c"),
        (
            "python",
            "class A:\n  def open(self):\n    self.b, self.c = 1, 2\n    no = 1\n  def __init__(self):\n    self.c: int = 0\n    self.c = 1\n",
            "A A.open A.b A.__init__ A.c",
        ),
        (
            "ruby",
            "class A\n  attr_reader :b\n  def initialize\n    @b = @c = 1\n  end\nend\n",
            "A A.b A.initialize A.c",
        ),
        ("rust", "enum A { B { c: u8 }, D(u8) }", "A A.B B.c A.D"),
    ]);
}

#[test]
fn extensions() {
    check(&[
        (
            "dart",
            "extension A<T> on List<T> { T b() => first; }\nextension on int { int get c => 1; }",
            "A A.b c",
        ),
        ("dart", "extension type Id(int raw) { bool ok() => true; }", "Id Id.raw Id.ok"),
        ("kotlin", "fun String?.a() = 1\nval <T> List<T>.b: T get() = first()", "String.a List.b"),
        ("scala", "extension (s: String) def a = 1\nextension (s: String) { def b = 1 }", "a b"),
        ("swift", "extension Array where Element: A { func b() {} }", "Array.b"),
        ("c#", "static class A { extension(string s) { public bool B() => true; } }", "A A.B"),
    ]);
}

#[test]
fn anonymous_and_local_classes() {
    check(&[
        ("java", "class A { B b = new B() { int c; void d() { int no; } }; }", "A A.b b.c b.d"),
        (
            "java",
            "class A { void b() { run(new B<C>(1) { void b() {} }); class D { D() {} } } void e() { int no; } }",
            "A A.b b.b b.D D.D A.e",
        ),
        ("java", "enum A { b { void c() {} }; static { new B() { void d() {} }; } }", "A A.b b.c A.d"),
        (
            "kotlin",
            "fun a() {\n  val no = object : B {\n    val c = 1\n    override fun d() {}\n  }\n  fun e() {}\n}\n",
            "a a.c a.d a.e",
        ),
        (
            "ts",
            "function a() { class B { c = 1; d() {} } interface E { f(): void } enum G { H } }",
            "a a.B B.c B.d a.E E.f a.G G.H",
        ),
        ("php", "<?php function a() { return new class { public $b; function c() {} }; }", "a a.b a.c"),
        ("c#", "class A { void B() { int no = 1; int C() => no; } }", "A A.B B.C"),
        ("scala", "def a = {\n  val no = new B {\n    def c = 1\n  }\n}", "a a.c"),
        ("swift", "func a() {\n  let no = 1\n  struct B { let c: Int }\n}", "a a.B B.c"),
        (
            "dart",
            "void a() {\n  int no = f(1);\n  if (no) {\n    Future<int> b() async {}\n  } else if (c) {}\n  return g(1);\n}",
            "a b",
        ),
        ("groovy", "def a() {\n  run(new B() {\n    void c() {}\n  })\n  each(1) { no }\n}\n", "a c"),
        ("zig", "fn List() type {\n  return struct {\n    pub fn push() void {}\n  };\n}", "List List.push"),
    ]);
}

#[test]
fn items_in_functions() {
    check(&[
        (
            "rust",
            "fn a() { let no = 1; const B: u8 = 1; struct C { d: u8 } impl X for C { fn e() {} } }",
            "a a.B a.C C.d C.e",
        ),
        ("rust", "const _: () = {\n    fn a() {}\n};", "a"),
        (
            "go",
            "func a() {\n\ttype b struct{ c, d int }\n\tno := []struct{ no int }{}\n\ttype e interface{ f() }\n}",
            "a a.b b.c b.d a.e e.f",
        ),
    ]);
}

#[test]
fn scala_without_braces() {
    check(&[(
        "scala",
        "class A:\n  def b =\n    val no = 1\n    def c = no\n    c\n  val d = 1\nenum E:\n  case F, G\n",
        "A A.b b.c A.d E E.F E.G",
    )]);
}

#[test]
fn names_that_are_not_ascii() {
    check(&[
        (
            "python",
            "class Größe:\n  def __init__(self):\n    self.höhe = 1\n数量 = 1\n",
            "Größe Größe.__init__ Größe.höhe 数量",
        ),
        ("ruby", "def größe\nend\n", "größe"),
        ("lua", "function été() end\n", "été"),
        ("julia", "function Δt()\nend\n", "Δt"),
        ("r", "größe <- function() 1\n", "größe"),
        ("sql", "create table заказы (a int);\n", "заказы"),
        ("go", "func 合計() {}", "合計"),
        ("c", "int größe(void) {}", "größe"),
    ]);
}
