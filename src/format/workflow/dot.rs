//! Graphviz's DOT language. A node's `size` is flops, and an edge's is bytes.

use std::borrow::Cow;

use super::draft::{Draft, Place, signed};
use crate::diagnostic::Diagnostic;
use crate::units::Dimension;
use crate::workload::workflow::TaskId;

/// How deep subgraphs may nest.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    /// In quotes or angle brackets.
    Quoted,
    Sign,
    /// A string or comment that runs to the end of the file.
    Unclosed,
    End,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    kind: Kind,
    written: &'a str,
}

impl<'a> Token<'a> {
    /// Takes the first token off `rest`.
    fn take(rest: &mut &'a str) -> Self {
        let text = without_comments(rest);
        let closed = |length: Option<usize>| length.map_or((Kind::Unclosed, text.len()), |n| (Kind::Quoted, n));
        let (kind, length) = match text.as_bytes() {
            [] => (Kind::End, 0),
            [b'/', b'*', ..] => closed(None),
            [b'"', ..] => closed(quoted_length(text)),
            [b'<', ..] => closed(html_length(text)),
            [b'-', b'>' | b'-', ..] => (Kind::Sign, 2),
            [b'-' | b'.' | b'_' | 0x80.., ..] => (Kind::Word, word_length(text)),
            [first, ..] if first.is_ascii_alphanumeric() => (Kind::Word, word_length(text)),
            _ => (Kind::Sign, 1),
        };
        let written;
        (written, *rest) = text.split_at(length);
        Self { kind, written }
    }

    /// Whether it is this keyword or sign.
    fn is(self, word: &str) -> bool {
        self.written.eq_ignore_ascii_case(word)
    }

    fn text(self) -> Cow<'a, str> {
        if self.kind != Kind::Quoted {
            return self.written.into();
        }
        let inside = &self.written[1..self.written.len() - 1];
        if !inside.contains('\\') {
            return inside.into();
        }
        let unescaped = |piece: &str| piece.replace("\\\"", "\"").replace("\\\r\n", "").replace("\\\n", "");
        inside.split("\\\\").map(unescaped).collect::<Vec<_>>().join("\\").into()
    }
}

fn without_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if text.starts_with("//") || text.starts_with('#') {
            text = &text[text.find(['\n', '\r']).unwrap_or(text.len())..];
        } else if let Some((_, after)) = text.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            text = after;
        } else {
            return text;
        }
    }
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut escaped = true;
    let closes = |byte| {
        let literal = std::mem::replace(&mut escaped, false);
        escaped = !literal && byte == b'\\';
        !literal && byte == b'"'
    };
    text.bytes().position(closes).map(|last| last + 1)
}

fn html_length(text: &str) -> Option<usize> {
    let mut depth = 0_i64;
    let closes = |byte| {
        depth += i64::from(byte == b'<') - i64::from(byte == b'>');
        depth == 0
    };
    text.bytes().position(closes).map(|last| last + 1)
}

/// Unlike Graphviz, this takes `1e+9` as one word.
fn word_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' => {
            matches!(&bytes[..at], [.., b'0'..=b'9' | b'.', b'e' | b'E'])
                && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
        }
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 0x80..),
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

pub(super) fn begins(mut head: &str) -> bool {
    let first = Token::take(&mut head);
    first.is("strict") || first.is("digraph") || (first.is("graph") && head.contains('{'))
}

/// Keys in lower case, with their values and places.
type Attributes<'a> = Vec<(String, Cow<'a, str>, Place<'a>)>;

/// What `node [...]` and `edge [...]` have set.
#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Attributes<'a>,
    edge: Attributes<'a>,
}

struct Parser<'d, 'a> {
    token: Token<'a>,
    rest: &'a str,
    draft: &'d mut Draft<'a>,
    /// Every node named in the open subgraphs, since one may be the end of an edge.
    named: Vec<TaskId>,
}

pub(super) fn read<'a>(text: &'a str, draft: &mut Draft<'a>) -> Result<(), Diagnostic> {
    let mut rest = text;
    let mut parser = Parser { token: Token::take(&mut rest), rest, draft, named: Vec::new() };
    parser.eat("strict");
    if !parser.eat("digraph") {
        return Err(parser.expected("`digraph`").help("a workflow's edges have a direction: `digraph { a -> b }`"));
    }
    if !parser.token.is("{") {
        parser.name()?;
    }
    parser.block(Defaults::default(), 0)?;
    parser.eat(";");
    if parser.token.kind == Kind::End { Ok(()) } else { Err(parser.expected("the end of the file")) }
}

impl<'a> Parser<'_, 'a> {
    fn advance(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.token, Token::take(&mut self.rest))
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.token.is(word);
        if found {
            self.advance();
        }
        found
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let (file, written) = (self.draft.file, self.token.written);
        match self.token.kind {
            Kind::Unclosed => file.error("this string or comment is never closed", Place::Slice(written)),
            Kind::End => {
                let last = file.text.trim_end().lines().next_back().unwrap_or(file.text);
                file.error(format!("the file ends where {what} should come"), Place::Slice(last))
            }
            _ => file.error(format!("{what} should come here"), Place::Slice(written)),
        }
        .help(
            "write tasks as `a [size=\"1e9\"]` and edges as `a -> b [size=\"1e6\"]`, and quote ids with signs in them",
        )
    }

    fn name(&mut self) -> Result<(Cow<'a, str>, Place<'a>), Diagnostic> {
        if !matches!(self.token.kind, Kind::Word | Kind::Quoted) {
            return Err(self.expected("a name or a number"));
        }
        let first = self.advance();
        // Graphviz would read `task-1` as two nodes, which nobody means.
        let touches = self.token.written.as_ptr() == first.written.as_bytes().as_ptr_range().end;
        if touches && self.token.kind == Kind::Word && first.kind == Kind::Word {
            return Err(self.expected("a space or a sign"));
        }
        let mut text = first.text();
        while self.eat("+") {
            if self.token.kind != Kind::Quoted {
                return Err(self.expected("a string"));
            }
            text.to_mut().push_str(&self.advance().text());
        }
        Ok((text, Place::Slice(first.written)))
    }

    fn block(&mut self, mut defaults: Defaults<'a>, depth: usize) -> Result<(), Diagnostic> {
        if depth == MAX_DEPTH {
            let message = format!("subgraphs are nested more than {MAX_DEPTH} deep");
            return Err(self.draft.file.error(message, Place::Slice(self.token.written)));
        }
        if !self.eat("{") {
            return Err(self.expected("`{`"));
        }
        while !self.eat("}") {
            if self.token.kind == Kind::End {
                return Err(self.expected("`}`"));
            } else if self.eat("node") {
                self.attributes(&mut defaults.node)?;
            } else if self.eat("edge") {
                self.attributes(&mut defaults.edge)?;
            } else if self.eat("graph") {
                self.attributes(&mut Vec::new())?;
            } else if without_comments(self.rest).starts_with('=') {
                self.name()?;
                self.advance();
                self.name()?;
            } else if !self.eat(";") {
                self.statement(&defaults, depth)?;
            }
            if depth == 0 {
                self.named.clear();
            }
        }
        Ok(())
    }

    /// Lays any `[...]` lists over `attributes`.
    fn attributes(&mut self, attributes: &mut Attributes<'a>) -> Result<(), Diagnostic> {
        const READ: [&str; 7] = ["flops", "bytes", "seconds", "cores", "memory", "input_bytes", "output_bytes"];
        while self.eat("[") {
            while !self.eat("]") {
                let key = self.name()?.0.to_lowercase();
                if !self.eat("=") {
                    return Err(self.expected("`=`"));
                }
                let (value, place) = self.name()?;
                if key == "size" || READ.contains(&key.as_str()) {
                    attributes.retain(|(earlier, ..)| *earlier != key);
                    attributes.push((key, value, place));
                }
                let _ = self.eat(",") || self.eat(";");
            }
        }
        Ok(())
    }

    /// Nodes with their attributes, or a chain of edges.
    fn statement(&mut self, defaults: &Defaults<'a>, depth: usize) -> Result<(), Diagnostic> {
        let place = Place::Slice(self.token.written);
        let mut ends = vec![self.nodes(defaults, depth)?];
        while self.eat("->") {
            ends.push(self.nodes(defaults, depth)?);
        }
        if let [nodes] = ends.as_slice() {
            let mut attributes = Vec::new();
            self.attributes(&mut attributes)?;
            nodes.iter().for_each(|&task| self.describe(task, &attributes));
            return Ok(());
        }
        let mut attributes = defaults.edge.clone();
        self.attributes(&mut attributes)?;
        // A size below 0 is how these files say that an edge only orders its tasks.
        let size = attributes.iter().rfind(|(key, ..)| key == "size" || key == "bytes");
        let bytes = size.and_then(|(_, text, place)| self.draft.keep("number", signed(text, Dimension::Size), *place));
        for pair in ends.windows(2) {
            for (&from, &to) in pair[0].iter().flat_map(|from| pair[1].iter().map(move |to| (from, to))) {
                self.draft.edge(from, to, bytes.filter(|&bytes| bytes > 0.0).unwrap_or(0.0), place)?;
            }
        }
        Ok(())
    }

    /// A subgraph, or nodes with commas between them.
    fn nodes(&mut self, defaults: &Defaults<'a>, depth: usize) -> Result<Vec<TaskId>, Diagnostic> {
        let start = self.named.len();
        if self.eat("subgraph") && !self.token.is("{") {
            self.name()?;
            self.block(defaults.clone(), depth + 1)?;
        } else if self.token.is("{") {
            self.block(defaults.clone(), depth + 1)?;
        } else {
            self.node(defaults)?;
            while self.eat(",") {
                self.node(defaults)?;
            }
        }
        let mut nodes = self.named[start..].to_vec();
        nodes.sort_unstable();
        nodes.dedup();
        Ok(nodes)
    }

    fn node(&mut self, defaults: &Defaults<'a>) -> Result<(), Diagnostic> {
        let (name, place) = self.name()?;
        while self.eat(":") {
            self.name()?;
        }
        let task = self.draft.builder.find(&name).or_else(|| {
            let task = self.draft.task(&name, place)?;
            self.describe(task, &defaults.node);
            Some(task)
        });
        self.named.extend(task);
        Ok(())
    }

    fn describe(&mut self, task: TaskId, attributes: &Attributes<'a>) {
        for (key, text, place) in attributes {
            self.draft.set_field(task, if key == "size" { "flops" } else { key }, text, *place);
        }
    }
}
