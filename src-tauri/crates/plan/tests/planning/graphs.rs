use crate::script::graph;

/// Each expected line is `CALLER > PATH:CALLEE`, in any order.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &str) {
    let graph = graph(files);
    let edges = graph.edges().map(|edge| format!("{} > {}:{}", edge.caller.1, edge.callee.0, edge.callee.1));
    let (mut edges, mut expected): (Vec<_>, Vec<_>) = (edges.collect(), expected.lines().map(str::trim).collect());
    edges.sort();
    expected.sort();
    assert_eq!(edges, expected);
}

#[test]
fn python_calls_mean_the_only_function_of_their_name() {
    let library = "def parse(): pass\ndef cached(): pass\ndef twice(): pass\n\
                   class Box:\n  def __init__(self): self.twice()\n  def twice(self): pass\n  def shut(self): pass\n";
    let user = "from .lib import parse as read, Box, cached\n\
                def renamed(): read()\n\
                @cached()\ndef decorated(): pass\n\
                def method(box): box.shut()\n\
                def made(): Box()\n\
                def ambiguous(box): box.twice()\n\
                def outer():\n  def inner(): read()\n  inner()\n";
    check(
        &[("p/__init__.py", ""), ("p/lib.py", library), ("p/use.py", user)],
        "Box.__init__ > p/lib.py:Box.twice
         renamed > p/lib.py:parse
         decorated > p/lib.py:cached
         method > p/lib.py:Box.shut
         made > p/lib.py:Box.__init__
         outer > p/use.py:outer.inner
         outer.inner > p/lib.py:parse",
    );
}

#[test]
fn python_builtins_parameters_and_other_packages_are_not_the_projects() {
    let library = "def open(): pass\ndef loads(): pass\nclass Log:\n  def append(self): pass\n";
    let others =
        "import json\nfrom pickle import loads\ndef f(items):\n  open(); items.append(1); json.loads(); loads()\n";
    let own = "from p.json import open\ndef g(loads):\n  open(); loads()\n";
    check(&[("p/__init__.py", ""), ("p/json.py", library), ("p/a.py", others), ("p/b.py", own)], "g > p/json.py:open");
}

#[test]
fn typescript_follows_imports_and_circular_re_exports() {
    let user = "import main, { run as go, tools, lost } from './lib'\nimport * as all from './lib/index.js'\n\
                import { run } from 'other'\n\
                function renamed() { [1].map(() => go()) }\n\
                const spaced = () => all.run()\n\
                function nested() { tools.run() }\n\
                export const wrapped = memo(() => main())\n\
                function foreign(go: () => void) { run(); go(); lost() }\n";
    check(
        &[
            ("lib/a.ts", "export function run() {}\nexport * from './index'\nexport default function start() {}"),
            ("lib/b.ts", "export const run = () => {}"),
            ("lib/index.ts", "export * from './a'\nexport * as tools from './b'\nexport { default } from './a'"),
            ("use.ts", user),
        ],
        "renamed > lib/a.ts:run
         spaced > lib/a.ts:run
         nested > lib/b.ts:run
         wrapped > lib/a.ts:start",
    );
}

#[test]
fn typescript_follows_this_and_stated_types_but_not_builtins() {
    let base = "export class Base {\n constructor() {}\n get() {}\n rare() {}\n copy(): Base { return this }\n}\n\
                export function parseInt() {}";
    let user = "import { Base } from './base'\n\
                class Leaf extends Base {\n peer: Base\n constructor() { super() }\n\
                 inherited() { this.get() }\n field() { this.peer.get() }\n}\n\
                function stated(base: Base) { base.get() }\n\
                function returned(any) { const copy = any.copy(); copy.get() }\n\
                function made() { new Leaf().get() }\n\
                function builtin(any) { any.get(); Math.rare(); parseInt() }\n";
    check(
        &[("base.ts", base), ("use.ts", user)],
        "Leaf.constructor > base.ts:Base.constructor
         Leaf.inherited > base.ts:Base.get
         Leaf.field > base.ts:Base.get
         stated > base.ts:Base.get
         returned > base.ts:Base.copy
         returned > base.ts:Base.get
         made > use.ts:Leaf.constructor
         made > base.ts:Base.get",
    );
}

#[test]
fn javascript_follows_require_prototypes_and_components() {
    let user = "const { plus: add } = require('./a')\nconst b = require('./b')\nconst fs = require('fs')\n\
                function f() { add(); b().draw(); fs.sum() }";
    check(
        &[
            ("a.js", "function sum() {}\nmodule.exports = { plus: sum }"),
            ("b.js", "function Pen() {}\nPen.prototype.draw = function () {}\nmodule.exports = Pen"),
            ("c.js", user),
            ("Row.jsx", "export default () => <tr />"),
            ("Table.tsx", "import Row from './Row'\nfunction table() {}\nconst Table = () => <table><Row /></table>"),
        ],
        "f > a.js:sum
         f > b.js:Pen
         f > b.js:Pen.draw
         Table > Row.jsx:default",
    );
}

#[test]
fn go_follows_packages_and_receivers() {
    let store = "package store\nfunc Open() { helper() }\nfunc len() {}\nfunc Join() {}\n\
                 func (d *DB) Close() { d.Compact() }\nfunc (d DB) Compact() {}\n";
    let main = "package main\nimport (\n\"strings\"\n\"example.org/app/db\"\nx \"example.org/app/db\"\n)\n\
                func helper() {}\nfunc named() { store.Open() }\nfunc renamed() { x.Open() }\n\
                func stated(d *store.DB) { d.Close() }\nfunc rare() { get().Compact() }\n\
                func builtin() { len(a); strings.Join(); get().Close() }\n";
    check(
        &[
            ("go.mod", "module example.org/app\n"),
            ("db/a.go", store),
            ("db/b.go", "package store\nfunc helper() {}\n"),
            ("main.go", main),
        ],
        "Open > db/b.go:helper
         DB.Close > db/a.go:DB.Compact
         named > db/a.go:Open
         renamed > db/a.go:Open
         stated > db/a.go:DB.Close
         rare > db/a.go:DB.Compact",
    );
}

#[test]
fn rust_follows_paths_and_macros_and_skips_inline_tests() {
    let a = "pub fn read() {}\npub fn drop() {}\n\
             impl<T> Pool<T> { fn new() { Self::len() } fn len(&self) { self.shrink() } fn shrink(&self) {} }";
    let root = "mod a;\nmod b;\nuse crate::{a::{self, Pool}, b::read as load};\nuse crate::a::*;\nuse std::fs;\n\
                fn path() { a::read() }\nfn renamed() { load() }\nfn made() { Pool::<u8>::new() }\n\
                fn stated(pool: &Pool<u8>) { pool.len() }\nfn printed() { println!(\"{}\", b::read()) }\n\
                fn builtin() { drop(1); fs::read(); Vec::new().len() }\n\
                #[cfg(test)]\nmod tests { fn test() { crate::a::read() } }";
    check(
        &[("src/a.rs", a), ("src/b/mod.rs", "pub fn read() { super::path() }"), ("src/lib.rs", root)],
        "Pool.new > src/a.rs:Pool.len
         Pool.len > src/a.rs:Pool.shrink
         read > src/lib.rs:path
         path > src/a.rs:read
         renamed > src/b/mod.rs:read
         made > src/a.rs:Pool.new
         stated > src/a.rs:Pool.len
         printed > src/b/mod.rs:read",
    );
}

#[test]
fn a_score_counts_each_partner_once() {
    let a = "def a1(): b1(); b1(); a2()\ndef a2(): b1()\n";
    let graph = graph(&[("a.py", a), ("b.py", "def b1(): a1()\n"), ("c.py", &"\n".repeat(60))]);
    // One partner, two lines and two functions; two partners, a line and a function; 60 lines.
    assert_eq!(["a.py", "b.py", "c.py"].map(|path| graph.score(path).unwrap()), [4.1, 6.55, 3.0]);
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let deep = format!("function f() {{ {}g(){} }}\nfunction g() {{}}", "[".repeat(20_000), "]".repeat(20_000));
    check(&[("a.js", &deep)], "f > a.js:g");
}
