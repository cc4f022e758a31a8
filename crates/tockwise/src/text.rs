//! The text of a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Decoding can triple a text, and its offsets must fit in 32 bits.
const MAX_FILE_BYTES: u64 = 1 << 30;

pub(crate) fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?.take(MAX_FILE_BYTES + 1);
    file.read_to_end(&mut bytes)?;
    match file.limit() {
        0 => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Ok(decode(&bytes)),
    }
}

/// UTF-8, or what a byte order mark says. Other bytes become U+FFFD, which a comment may hold.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
