//! Grids as text, and numbers as people and spreadsheets write them.

pub mod ascii_grid;
pub mod xyz;

use rayon::prelude::*;

use crate::{Error, Result};

/// The text in pieces of whole lines, to be read on all cores.
fn pieces(text: &str) -> Vec<&str> {
    const PIECE_BYTES: usize = 1 << 18;
    let (mut rest, mut pieces) = (text, Vec::new());
    while !rest.is_empty() {
        let end = rest.bytes().skip(PIECE_BYTES).position(|byte| byte == b'\n' || byte == b'\r');
        let (piece, after) = rest.split_at(end.map_or(rest.len(), |end| PIECE_BYTES + end));
        pieces.push(piece);
        rest = after;
    }
    pieces
}

/// With any line ending, and without comments.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    // A spreadsheet's errors, such as #N/A and #DIV/0!, are values.
    let is_error = |line: &str| {
        ["#N/A", "#DIV", "#VALUE", "#REF", "#NAME", "#NUM", "#NULL"].iter().any(|error| line.starts_with(error))
    };
    let is_comment = move |line: &str| line.starts_with("//") || line.starts_with('#') && !is_error(line);
    text.split(['\n', '\r', '\u{1a}']).filter(move |line| !is_comment(line.trim_start()))
}

/// Names the line of `text` that `part` lies in.
fn fault(text: &str, part: &str, cause: impl std::fmt::Display) -> Error {
    let before = &text[..part.as_ptr().addr() - text.as_ptr().addr()];
    let line = before.matches('\n').count().max(before.matches('\r').count()) + 1;
    Error::invalid(format!("line {line}: \"{}\" {cause}", part.chars().take(40).collect::<String>()))
}

/// A line's fields, the empty ones too, without their quotes and padding.
fn fields(line: &str, is_separator: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let splits = move |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && is_separator(c)
    };
    line.split(splits).map(|field| field.trim_matches(|c: char| c.is_whitespace() || c == '"').trim_end_matches(','))
}

fn is_void_word(field: &str) -> bool {
    const WORDS: [&str; 11] = ["nan", "na", "n/a", "#n/a", "null", "none", "nodata", "nil", "*", "-", "nan(ind)"];
    let unsigned = field.strip_prefix('-').filter(|rest| !rest.is_empty()).unwrap_or(field);
    WORDS.iter().any(|word| unsigned.eq_ignore_ascii_case(word)) || unsigned.starts_with("1.#")
}

/// What a file's numbers show of its marks. They settle what 1,234 and 1.234 mean.
#[derive(Clone, Copy, Default)]
struct Notation {
    has_decimal_comma: bool,
    groups_by_comma: bool,
    groups_by_point: bool,
}

/// The number that a field would be if its one mark stood between thousands, where it could.
fn as_grouped(field: &str, mark: char) -> Option<u32> {
    let (thousands, rest) = field.trim_start_matches(['-', '+', '−']).split_once(mark)?;
    let is_possible = rest.len() == 3 && thousands.len() <= 3 && !thousands.starts_with('0');
    is_possible.then(|| Some(thousands.parse::<u32>().ok()? * 1000 + rest.parse::<u32>().ok()?))?
}

impl Notation {
    /// No number among the fields is expected to pass `largest`.
    fn of<'a>(fields: impl ParallelIterator<Item = &'a str>, largest: u32) -> Self {
        let shown = |field: &str| {
            let (comma, point) = (field.rfind(','), field.rfind('.'));
            let is_grouped =
                |mark, last: Option<usize>, other| last.is_some() && (other > last || field.find(mark) != last);
            let groups_by_comma = is_grouped(',', comma, point);
            Self {
                has_decimal_comma: comma.is_some()
                    && !groups_by_comma
                    && as_grouped(field, ',').is_none_or(|value| value > largest),
                groups_by_comma,
                groups_by_point: is_grouped('.', point, comma),
            }
        };
        fields.filter(|field| Self::is_number(field)).map(shown).reduce(Self::default, |a, b| Self {
            has_decimal_comma: a.has_decimal_comma || b.has_decimal_comma,
            groups_by_comma: a.groups_by_comma || b.groups_by_comma,
            groups_by_point: a.groups_by_point || b.groups_by_point,
        })
    }

    /// In some notation.
    fn is_number(field: &str) -> bool {
        Self { has_decimal_comma: true, ..Self::default() }.number(field).is_ok_and(|number| !number.is_nan())
    }

    /// NaN for a word that marks a void.
    fn number(self, field: &str) -> std::result::Result<f64, &'static str> {
        if !self.groups_by_point
            && let Ok(number) = field.parse()
        {
            return Ok(number);
        }
        if is_void_word(field) {
            return Ok(f64::NAN);
        }
        let is_unclear = as_grouped(field, ',').is_some();
        if is_unclear && self.has_decimal_comma == self.groups_by_comma {
            return Err("may have a decimal comma or one between thousands; save the file with decimal points");
        }
        let (comma, point) = (field.rfind(','), field.rfind('.'));
        let group = if comma.is_some()
            && (point > comma || field.find(',') != comma || is_unclear && self.groups_by_comma)
        {
            ','
        } else if point.is_some()
            && (comma > point || field.find('.') != point || self.groups_by_point && as_grouped(field, '.').is_some())
        {
            '.'
        } else {
            ' '
        };
        let is_gap = |c: char| c == group || c == '\'' || c == '’' || c.is_whitespace();
        let whole = field
            .split([',', '.', 'e', 'E'].map(|mark| if mark == group { 'e' } else { mark }))
            .next()
            .unwrap_or_default();
        let plain = field.chars().filter(|&c| !is_gap(c)).map(|c| match c {
            ',' => '.',
            '−' => '-',
            'D' | 'd' => 'e',
            other => other,
        });
        let is_well_grouped = whole.split(is_gap).skip(1).all(|digits| digits.len() == 3);
        plain.collect::<String>().parse().ok().filter(|_| is_well_grouped).ok_or("is not a number")
    }
}

/// A `.txt` file may be either kind of grid.
pub fn read_either(text: &str) -> Result<super::DemFile> {
    let is_ascii_grid = lines(text)
        .take(100)
        .any(|line| line.get(..line.len().min(40)).is_some_and(|start| start.to_lowercase().contains("ncols")));
    if is_ascii_grid { ascii_grid::read(text) } else { xyz::read(text) }
}
