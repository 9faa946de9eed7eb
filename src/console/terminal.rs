//! Writes to the terminal. Agents' text passes through here, so it can never steer the terminal.

use std::io::{self, IsTerminal, Read, Write};

use mac_core::Timestamp;
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use rustix::termios::tcgetwinsize;

use crate::console::reply::{Failure, Reply};

/// In modules, as the standard asks.
const QR_MARGIN: usize = 4;

#[derive(Clone, Copy)]
pub struct Terminal {
    pub json: bool,
}

impl Terminal {
    /// Returns false once nobody is reading.
    pub fn say(self, reply: &Reply) -> bool {
        let text = match self.json {
            true if reply.json.is_null() => String::new(),
            true => reply.json.to_string(),
            false => plain(reply.text.trim_end()),
        };
        text.is_empty() || writeln!(io::stdout(), "{text}").is_ok()
    }

    /// Prints a command's last answer, which may be long. Returns the exit code.
    pub fn finish(self, mut reply: Reply) -> u8 {
        let Some(long) = reply.take_long() else {
            self.say(&reply);
            return reply.exit_code;
        };
        let end: &[u8] = if self.json { b"\n" } else { b"" };
        match io::copy(&mut long.chain(end), &mut io::stdout()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                note(&format!("assent: cannot write the answer: {error}"));
                1
            }
            _ => reply.exit_code,
        }
    }

    /// Returns the exit code.
    pub fn complain(self, failure: Failure) -> u8 {
        let reply = Reply::from(failure);
        if self.json {
            self.say(&reply);
        } else {
            note(&format!("assent: {}", reply.text));
        }
        reply.exit_code
    }

    /// Draws a link for a phone's camera, black on white whatever the terminal's theme.
    pub fn qr_code(self, link: &str) {
        let Some(code) = qr_code(link).filter(|_| !self.json && io::stdout().is_terminal()) else {
            return;
        };
        // A code whose lines wrap cannot be read, and one with a thin margin can.
        let columns = tcgetwinsize(io::stdout()).ok().map(|size| usize::from(size.ws_col));
        let columns = columns.filter(|columns| *columns > 0).unwrap_or(usize::MAX);
        let margin = (columns.saturating_sub(code.width()) / 2).min(QR_MARGIN);
        if margin == 0 {
            let needed = code.width() + 2;
            return note(&format!(
                "For a QR code, run this in a window of {needed} columns or more."
            ));
        }
        let drawn = code.render::<Dense1x2>().quiet_zone(false).build();
        let (blank, side, width) = ([""; QR_MARGIN / 2], " ".repeat(margin), code.width());
        for line in blank.into_iter().chain(drawn.lines()).chain(blank) {
            let _ = writeln!(io::stdout(), "\x1b[30;107m{side}{line:width$}{side}\x1b[0m");
        }
    }
}

/// `None` for a link that is too long for any QR code.
pub fn qr_code(link: &str) -> Option<QrCode> {
    QrCode::with_error_correction_level(link, EcLevel::L).ok()
}

/// Says something beside the result, on standard error.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", plain(text));
}

/// Spells out control characters and those that reorder text.
pub(super) fn plain(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (c.is_control() && !matches!(c, '\n' | '\t')) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Lines up rows under their headings, or says `empty`. A cell keeps to one line.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    empty: &str,
) -> String {
    let mut table = Table::new(headings);
    rows.into_iter().for_each(|row| table.add(row));
    if table.lines.len() > 1 { table.take_text() } else { empty.to_owned() }
}

pub(super) struct Table<const N: usize> {
    lines: Vec<[String; N]>,
    /// Of the widest cells so far.
    widths: [usize; N],
}

impl<const N: usize> Table<N> {
    pub fn new(headings: [&str; N]) -> Self {
        Self { lines: vec![headings.map(str::to_owned)], widths: [0; N] }
    }

    pub fn add(&mut self, row: [String; N]) {
        self.lines.push(row.map(|cell| one_line(&cell)));
    }

    /// The lines that have been added since it was last called.
    pub fn take_text(&mut self) -> String {
        for (cell, column) in self.lines.iter().flat_map(|line| line.iter().zip(0..)) {
            self.widths[column] = cell.chars().count().max(self.widths[column]);
        }
        let pad = |line: [String; N]| {
            let cells =
                line.iter().zip(self.widths).map(|(cell, width)| format!("{cell:width$}  "));
            format!("{}\n", cells.collect::<String>().trim_end())
        };
        self.lines.drain(..).map(pad).collect()
    }
}

fn one_line(text: &str) -> String {
    const CHARS: usize = 80;
    let line = text.trim().lines().next().unwrap_or_default();
    let kept: String = line.chars().take(CHARS).collect();
    if kept.len() < text.trim().len() { kept + "…" } else { kept }
}

pub fn local_time(at: Timestamp) -> String {
    at.utc().with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
