//! Writing SVG in which users' text stays text, and that looks right in a page and as a file, in light and dark.

use std::fmt::{self, Display, Write};

/// The style sheet has this many colours, as the classes `c0`, `c1` and so on. They set `currentColor`.
const COLOURS: usize = 10;

/// A finished drawing.
#[derive(Clone, Debug)]
pub struct Figure {
    /// What it shows, in a few words.
    pub title: String,
    /// A whole SVG document, which can also stand in HTML.
    pub svg: String,
}

impl Figure {
    /// A name for its file, made from its title: `link-load.svg`.
    pub fn file_name(&self) -> String {
        let title = self.title.to_lowercase();
        let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        // File systems allow 255 bytes, and a character takes up to four.
        format!("{}.svg", words.join("-").chars().take(60).collect::<String>())
    }
}

/// Shows a value so that it is plain text in XML or HTML, in content or in a quoted attribute.
pub(crate) struct Escaped<T>(pub T);

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|character| match character {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '"' => f.write_str("&quot;"),
            '\n' | '\t' => f.write_char(character),
            // XML has no way to spell these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => f.write_char('\u{fffd}'),
            _ => f.write_char(character),
        })
    }
}

/// A coordinate, shown to a hundredth of a pixel, or with the precision of its format.
#[derive(Clone, Copy)]
pub(crate) struct Px(pub f64);

impl Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = 10f64.powi(f.precision().unwrap_or(2) as i32);
        write!(f, "{}", (self.0 * scale).round() / scale + 0.0)
    }
}

/// Names and values. The values are escaped.
pub(crate) type Attributes<'a> = &'a [(&'static str, &'a dyn Display)];

/// Elements being written. svg.css has the classes that they can use.
#[derive(Debug, Default)]
pub(crate) struct Svg {
    markup: String,
}

impl Svg {
    /// An element without content.
    pub fn shape(&mut self, name: &'static str, attributes: Attributes) {
        self.start_tag(name, attributes);
        self.markup += "/>\n";
    }

    /// A shape with a tooltip.
    pub fn shape_with_tip(&mut self, name: &'static str, attributes: Attributes, tip: &str) {
        self.nest(name, attributes, |svg| svg.tip(tip));
    }

    /// The tooltip of the element that it stands in.
    pub fn tip(&mut self, tip: &str) {
        self.write(format_args!("<title>{}</title>", Escaped(tip)));
    }

    /// An element with others in it.
    pub fn nest(&mut self, name: &'static str, attributes: Attributes, content: impl FnOnce(&mut Self)) {
        self.start_tag(name, attributes);
        self.markup.push('>');
        content(self);
        self.write(format_args!("</{name}>\n"));
    }

    /// A line of text whose middle is at the height `y`.
    pub fn text(&mut self, (x, y): (f64, f64), class: &str, text: &str) {
        // Drawing programs ignore `dominant-baseline`.
        let attributes: Attributes = &[("x", &Px(x)), ("y", &Px(y + 4.0)), ("class", &class)];
        self.nest("text", attributes, |svg| svg.write(format_args!("{}", Escaped(text))));
    }

    /// A rectangle with round corners, from its centre.
    pub fn rounded(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], radius: f64, more: Attributes) {
        let [x, y, width, height, radius] = [x - width / 2.0, y - height / 2.0, width, height, radius].map(Px);
        let own: Attributes = &[("x", &x), ("y", &y), ("width", &width), ("height", &height), ("rx", &radius)];
        self.shape("rect", &[own, more].concat());
    }

    /// A circle, from its centre.
    pub fn dot(&mut self, [x, y]: [f64; 2], radius: f64, more: Attributes) {
        let own: Attributes = &[("cx", &Px(x)), ("cy", &Px(y)), ("r", &Px(radius))];
        self.shape("circle", &[own, more].concat());
    }

    /// A straight line.
    pub fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), class: &str) {
        self.shape("line", &[("x1", &Px(x1)), ("y1", &Px(y1)), ("x2", &Px(x2)), ("y2", &Px(y2)), ("class", &class)]);
    }

    /// A rectangle, from its top left corner.
    pub fn rect(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), class: &str) {
        let (width, height) = (Px(width), Px(height));
        self.shape("rect", &[("x", &Px(x)), ("y", &Px(y)), ("width", &width), ("height", &height), ("class", &class)]);
    }

    /// Adds all that another has drawn.
    pub fn append(&mut self, other: &Self) {
        self.markup += &other.markup;
    }

    /// Makes a document of what has been drawn, with this size in pixels.
    pub fn finish(self, title: &str, (width, height): (f64, f64)) -> Figure {
        let (width, height, style) = (width.ceil(), height.ceil(), include_str!("svg.css"));
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"gridloom\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{}\">\n<style>\n{style}</style>\n\
             <rect width=\"{width}\" height=\"{height}\" class=\"paper\"/>\n{}</svg>\n",
            Escaped(title),
            self.markup
        );
        Figure { title: title.to_owned(), svg }
    }

    fn start_tag(&mut self, name: &'static str, attributes: Attributes) {
        self.write(format_args!("<{name}"));
        for (key, value) in attributes {
            self.write(format_args!(" {key}=\"{}\"", Escaped(value)));
        }
    }

    fn write(&mut self, markup: fmt::Arguments) {
        self.markup.write_fmt(markup).expect("a string takes all text");
    }
}

/// The class that gives the colour of this number.
pub(crate) fn colour(index: usize) -> String {
    format!("c{}", index % COLOURS)
}

/// About how many pixels a text takes, erring on the wide side.
pub(crate) fn text_width(text: &str) -> f64 {
    let width = |character| match character {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | ' ' | '.' | ',' | ':' | '-' | '(' | ')' => 4.0,
        'm' | 'w' | '%' | 'A'..='Z' => 9.5,
        '\u{1100}'.. => 12.0,
        _ => 7.0,
    };
    text.chars().map(width).sum()
}

/// The text, or else its start and end, in at most this many characters.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= most {
        return text.to_owned();
    }
    let (head, tail) = (&characters[..most / 2], &characters[characters.len() - (most - 1) / 2..]);
    head.iter().chain(&['…']).chain(tail).collect()
}
