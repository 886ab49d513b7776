//! Text as word processors and input methods leave it, and as error messages show it.

use std::borrow::Cow;

/// The ASCII character that a mark stands for. Every space but a line end becomes a plain one.
pub(super) fn plain_mark(mark: char) -> char {
    match mark {
        '\n' | '\r' => mark,
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(mark) - 0xfee0) as u8),
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '→' => '-',
        '×' | '✕' => 'x',
        '、' => ',',
        '。' | '…' => '.',
        '【' => '[',
        '】' => ']',
        '“' | '”' => '"',
        '\u{feff}' | '\u{200b}' | '\u{1a}' => ' ',
        _ if mark.is_whitespace() => ' ',
        _ => mark,
    }
}

pub(super) fn plain(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| (b' '..0x80).contains(&byte)) {
        Cow::Borrowed(text)
    } else {
        text.chars().map(plain_mark).collect()
    }
}

/// With `\n` for every line end.
pub(super) fn with_plain_lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// A message with nothing in it that a terminal would obey, or that would flood one. Other
/// libraries' errors repeat a file's text as it stands.
pub(super) fn printable(message: &str) -> String {
    const HALF: usize = 300;
    let (mut shown, length) = (String::new(), message.chars().count());
    for (index, mark) in message.chars().enumerate() {
        match mark {
            _ if index == HALF && length > 2 * HALF => shown += "...",
            _ if index > HALF && index + HALF < length => {}
            '"' | '\'' | '\\' => shown.push(mark),
            _ => shown.extend(mark.escape_debug()),
        }
    }
    shown
}

/// The start of a text, in quotes, short enough for an error message.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
