//! The element reader.

use gridloom::Diagnostic;
use gridloom::diagnostic::{Diagnostics, Error};
use gridloom::format::xml::{Event, XmlReader, first_elements};
use gridloom::source::Source;

/// Each attribute as `element.name=value@line:column`, and then each diagnostic as `line: message`.
fn read(content: impl AsRef<[u8]>) -> Vec<String> {
    let mut diagnostics = Diagnostics::default();
    let mut seen = Vec::new();
    let mut reader = XmlReader::open(&Source::from_memory("x.xml", content)).unwrap();
    loop {
        match reader.next_event(&mut diagnostics) {
            Ok(Some(Event::Start(element))) => seen.extend(element.attributes().map(|found| {
                let at = found.span();
                format!("{}.{}={}@{}:{}", element.name(), found.name(), found.value(), at.line, at.column)
            })),
            Ok(Some(Event::End)) => {}
            Ok(None) => break,
            Err(error) => break diagnostics.push(error),
        }
    }
    let describe = |found: &Diagnostic| format!("{}: {}", found.location.as_ref().unwrap().span.line, found.message);
    if let Ok(found) | Err(Error::Input(found)) = diagnostics.finish() {
        seen.extend(found.iter().map(describe));
    }
    seen
}

#[test]
fn places_count_lines_and_characters() {
    let xml = "<!-- é\n-->\r\n<a x='é' y=\"1&amp;2\"\n   z = '3'/> <b k='v'></b >\n<![CDATA[\n]]><c k=''/>";
    assert_eq!(read(xml), ["a.x=é@3:7", "a.y=1&2@3:13", "a.z=3@4:9", "b.k=v@4:20", "c.k=@6:10"]);
}

#[test]
fn encodings_give_the_same_values() {
    let utf16: Vec<u8> = "\u{feff}<a x='é'/>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), ["a.x=é@1:7"]);
    assert_eq!(read("\u{feff}<a x='é'/>"), ["a.x=é@1:7"]);
    assert_eq!(read(b"<?xml version='1.0' encoding='ISO-8859-1'?>\n<a x='\xe9'/>"), ["a.x=é@2:7"]);
    assert_eq!(read("<?xml version='1.0' encoding='UTF-16'?>\n<a x='é'/>"), ["a.x=é@2:7"]);
    assert_eq!(read(b"<a>\n\n<b x='\xe9'/></a>"), ["3: the file is not valid UTF-8"]);
}

#[test]
fn slips_with_one_reading_are_warnings() {
    let seen = read("\n<?xml version='1.0'?>\n<a x='1'y='2'/>\n |\n<b z='3'/>");
    assert_eq!(seen[..3], ["a.x=1@3:7", "a.y=2@3:12", "b.z=3@5:7"]);
    assert_eq!(seen[3..].iter().map(|line| &line[..2]).collect::<Vec<_>>(), ["2:", "3:", "4:"]);
}

#[test]
fn broken_markup_names_its_cause() {
    assert_eq!(read("<a>\n<b>\n</a>"), ["2: <b> is never closed"]);
    assert_eq!(read("<a>"), ["1: <a> is never closed"]);
    assert_eq!(read("<a/>\n</a>"), ["2: `</a>` closes nothing"]);
    assert_eq!(read("<a x=1/>"), ["1: `x` has no value in quotes"]);
    assert_eq!(read("<a x='1 y='2' z='3/>"), ["1: the value of `x` is not closed"]);
    assert_eq!(read("<a x='1'\n<b/>"), ["1: the tag <a> is not closed"]);
    assert_eq!(read("<a>".repeat(100_000)), ["1: elements are nested more than 200 deep"]);
    let entity = "<!DOCTYPE a [<!ENTITY e 'text'>]>\n<a x='&e;'/>";
    assert_eq!(read(entity), ["2: `&` begins no entity that XML itself defines"]);
}

#[test]
fn the_first_elements_tell_the_kind_of_file() {
    let first = |text| first_elements(&Source::from_memory("x", text), 2);
    assert_eq!(first("<?xml version='1.0'?><!-- <a> --><Platform><actor/><b/>"), ["platform", "actor"]);
    assert!(first("flops,bytes\n1,2\n").is_empty());
}

#[test]
fn tags_read_the_same_wherever_a_buffer_ends() {
    // Lines of two lengths, plain and not, meet the ends of the decoder's buffers at ever different offsets.
    let lines = ["<a x='1' yy=\"it\"><b z='3' /></a>    \n", "<a x='é'\tyy=\"it\"><b z='3' /></a ><!---->\n"];
    let seen = read((0..4000).map(|index| lines[usize::from(index % 5 == 0)]).collect::<String>());
    let expected = (1..=4000).flat_map(|line| {
        let x = if line % 5 == 1 { "é" } else { "1" };
        [format!("a.x={x}@{line}:7"), format!("a.yy=it@{line}:14"), format!("b.z=3@{line}:24")]
    });
    assert!(seen.into_iter().eq(expected));
    assert_eq!(read("<a/><b x='1' X='2'/>"), ["b.x=1@1:11", "1: <b> has `X` twice"]);
}
