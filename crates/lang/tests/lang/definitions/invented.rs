//! Text that looks like a definition and is none.

use super::check;

#[test]
fn imports_and_rebindings() {
    check(&[
        (
            "js",
            "const a = require('a'), b = require('b').b;\nconst { c, d: e } = require('c')\nvar f = _interopRequireDefault(require('f'));",
            "",
        ),
        (
            "js",
            "const a = await import('a')\nconst B = React.lazy(() => import('./B'))\nconst c = tools.c\nconst D = () => import('d')",
            "",
        ),
        (
            "js",
            "exports.a = a; module.exports.b = lib.b; exports.c = exports.d = void 0; module.exports = { e, f: f, g: require('g') }",
            "",
        ),
        (
            "js",
            "const log = require('debug')('app')\nconst PORT = process.env.PORT\nconst run = tools.start",
            "log PORT run",
        ),
        (
            "ts",
            "import type A from 'a'\nimport { type B } from 'b'\nimport c = require('c')\nexport type { D } from 'd'\nconst e: E = require('e')",
            "",
        ),
        (
            "python",
            "join = os.path.join\nyaml = importlib.import_module('yaml')\ndef run(): pass\nrun = cached(run)\n",
            "run",
        ),
        (
            "python",
            "try:\n    import lz4\nexcept ImportError:\n    lz4 = None\n    HAS_LZ4 = False\nlast = None\n",
            "HAS_LZ4 last",
        ),
        ("ruby", "Error = Net::Error\nFailure = Net::Error\n", "Failure"),
        ("zig", "const std = @import(\"std\");\nconst Allocator = std.mem.Allocator;\nconst max = 1;", "max"),
        ("dart", "library shop;\nexport 'a.dart' show Cart;\npart of shop;\nint total = 0;", "total"),
    ]);
}

#[test]
fn here_documents() {
    check(&[
        (
            "ruby",
            "run(<<~A, <<-'B')\n  def no\n  A\nclass No\n  B\nlist << item\ndef yes\nend\nitem\n",
            "yes",
        ),
        ("crystal", "puts <<-A\n  def no\n  A\ndef yes\nend\n", "yes"),
        (
            "shell",
            "cat << 'END' >x\nno() {\nNO=1\nEND\necho $((1 << 2)) <<<word\nyes() { :; }\nword\n",
            "yes",
        ),
        ("shell", "x=\"$(cat <<EOF\nno() {\nEOF\n)\"\nyes() { :; }\n", "x yes"),
        ("perl", "print <<\"END\";\nsub no {\nEND\nsub yes {}\n", "yes"),
        (
            "php",
            "<?php\n$a = <<<'END'\n  it's; function no() {\n  END;\nfunction yes() { f(<<<X\n}\nX); }\nclass Last {}",
            "yes Last",
        ),
        ("hcl", "locals {\n  a = <<-EOT\n  variable \"no\" {}\n  EOT\n}\nvariable \"yes\" {}\n", "yes"),
    ]);
}

#[test]
fn long_strings() {
    check(&[
        ("ruby", "a = %q{\ndef no\n}\nb = \"\nclass No\n\"\ndef yes\nend\n__END__\ndef data\n", "yes"),
        ("shell", "echo '\nno() {\n'\necho \"\nNO=1\n\"\nyes() { :; }\n", "yes"),
        ("perl", "my $a = q{\nsub no {}\n};\nsub yes { $#a }\n__END__\nsub data {}\n", "yes"),
        ("perl", "$a = 'first\nsub no {}';\nprint \"\nsub no {}\n\";\ns/\"//;\nsub yes { \"\" }\n", "yes"),
        ("sql", "insert into a values ('\ncreate table no (a int)');\ncreate table yes (a int);\n", "yes"),
        ("powershell", "$a = \"C:\\\"\nfunction Yes {}\n$b = \"\nfunction No {}\n\"\n", "Yes"),
        ("lua", "local a = [==[\nfunction no() ]]\n]==]\nfunction yes() end\n", "yes"),
        ("elixir", "@doc \"\"\"\n  def no do\n\"\"\"\ndef yes do\nend\n", "yes"),
        ("julia", "\"\"\"\n    function no()\n\"\"\"\nfunction yes()\nend\n", "yes"),
        ("r", "a <- \"\nno <- function() 1\n\"\n# it's\nyes <- function() 'a'\n", "yes"),
        ("clojure", "(defn yes\n  \"Use:\n  (defn no [])\"\n  [] \\\")\n(def last 1)\n", "yes last"),
        ("cmake", "file(WRITE a \"\nfunction(no)\n\" [[\nmacro(no)\n]])\nfunction(yes)\n", "yes"),
        ("powershell", "$a = @'\nfunction No {}\n'@\nfunction Yes {}\n", "Yes"),
        ("sql", "create function yes() as $body$\ncreate table no (a int);\n$body$;\n", "yes"),
        ("kotlin", "val a = \"\"\"\\\"\"\"\nval b = \"\"\"\nfun no() {}\n\"\"\"\n", "a b"),
        ("c#", "class A { string a = \"\"\"\"\n\"\"\"; class No {}\n\"\"\"\"; int b; }", "A A.a A.b"),
        (
            "swift",
            "let a = #\"\"\"\n\"\"\"\nfunc no() {}\n\"\"\"#\nlet b = #\"{\"\\\"#\nfunc yes() {}",
            "a b yes",
        ),
        ("dart", "var a = r'\\'; var b = '''\nclass No {}\n''';", "a b"),
        ("groovy", "def a = $/\nclass No {}\n/$\nclass Yes {}", "a Yes"),
        ("zig", "const a =\n    \\\\; fn no() void {\n;\nfn yes() void {}", "a yes"),
        (
            "php",
            "<p>it's;\nclass No {}</p><?php function yes() { ?> } it's <?php } ?>\n; function no() {}",
            "yes",
        ),
        ("js", "const a = <p>\n;function no() {}\n</p>", "a"),
    ]);
}

#[test]
fn block_comments() {
    check(&[
        ("ruby", "=begin\ndef no\n=end\ndef yes\nend\n", "yes"),
        ("perl", "=head1 USE\n\nsub no {}\n\n=cut\nsub yes {}\n", "yes"),
        ("lua", "--[[\nfunction no() end\n]]\n-- [[\nfunction yes() end\n-- ]]\n", "yes"),
        ("haskell", "{- {- -}\nno :: Int\n-}\nyes :: Int\n", "yes"),
        ("julia", "#=\nfunction no()\n=#\nfunction yes()\nend\n", "yes"),
        ("scheme", "#|\n(define no 1)\n|#\n(define yes 1)\n", "yes"),
        ("powershell", "<#\nfunction No {}\n#>\nfunction Yes {}\n", "Yes"),
        ("sql", "/*\ncreate table no (a int);\n*/\ncreate table yes (a int);\n", "yes"),
        ("hcl", "/*\nmodule \"no\" {}\n*/\nmodule \"yes\" {}\n", "yes"),
        ("cmake", "#[[\nfunction(no)\n]]\nfunction(yes)\n", "yes"),
        ("assembly", "/*\nno:\n*/\nyes:\n", "yes"),
        ("dart", "/* /* */ class No {} */ class Yes {}", "Yes"),
    ]);
}

#[test]
fn a_literal_without_an_end_hides_nothing() {
    check(&[("lua", "a = b[[\nfunction yes() end\n", "yes"), ("perl", "$a <<BITS;\nsub yes {}\n", "yes")]);
}
