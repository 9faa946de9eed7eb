//! A card's image blocks on their way in. The parser notes the files that they name, the caller reads
//! those before it opens a transaction, and the card is stored with their hashes and no path.

use std::sync::Arc;

use super::content::{Body, Content};
use super::source::Object;
use super::{Card, NewCard};
use crate::cards::image::{self, Image};
use crate::storage::digest::Digest;
use crate::storage::limits;
use crate::{Error, Tx};

/// A file that a block names.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Attachment {
    block: usize,
    path: String,
    image: Option<Arc<Image>>,
}

/// A `path` wins over a `sha256`, so a card that was read back can be given another file.
pub(super) fn body(block: &Object) -> Result<Body, Error> {
    let sha256 = match (block.text("path")?, block.get("sha256")) {
        (Some(_), _) => Digest::default(),
        (None, Some(hash)) => hash.parse()?,
        (None, None) => {
            return Err(block.error("path", "is required: an image block takes a file on this Mac"));
        }
    };
    Ok(Body::Image { sha256, alt: block.text("alt")? })
}

pub(super) fn attachments(card: &Object, content: &Content) -> Result<Vec<Attachment>, Error> {
    match content.images().count() {
        0 => return Ok(Vec::new()),
        count if count > limits::CARD_IMAGES => {
            let problem = format!("has {count} images; the limit is {}", limits::CARD_IMAGES);
            return Err(card.error("blocks", problem));
        }
        _ => {}
    }
    let mut attachments = Vec::new();
    for (block, node) in card.items("blocks")?.iter().enumerate() {
        if matches!(content.blocks[block].body, Body::Image { .. })
            && let Some(path) = node.object()?.text("path")?
        {
            attachments.push(Attachment { block, path, image: None });
        }
    }
    Ok(attachments)
}

impl NewCard {
    /// Gets each file that the card names from `read`, which is given its path as written.
    pub fn read_images(
        &mut self,
        mut read: impl FnMut(&str) -> Result<Arc<Image>, Error>,
    ) -> Result<(), Error> {
        for Attachment { block, path, image } in &mut self.attachments {
            let read = read(path).map_err(|error| match error {
                Error::Invalid(problem) => {
                    Error::Invalid(format!("card {:?}, blocks[{block}].path: {problem}", self.key))
                }
                other => other,
            })?;
            if let Body::Image { sha256, .. } = &mut self.content.blocks[*block].body {
                sha256.clone_from(&read.hash);
            }
            *image = Some(read);
        }
        Ok(())
    }

    /// The files that have been read.
    pub(crate) fn images(&self) -> impl Iterator<Item = &Image> {
        self.attachments.iter().filter_map(|attachment| attachment.image.as_deref())
    }

    /// About how much storing it writes.
    pub(crate) fn bytes(&self) -> usize {
        let files = self.images().map(|it| it.original.bytes.len() + it.copy.file.bytes.len());
        files.sum::<usize>() + serde_json::to_vec(&self.content).map_or(0, |json| json.len())
    }
}

/// Says whether the card has or had any image. A hash alone can name only an image that the card
/// already has, so that none can be moved to a feed that sends its images.
pub(crate) fn check(tx: &Tx, new: &NewCard, existing: Option<&Card>) -> Result<bool, Error> {
    let mut known = existing.map_or(Ok(Vec::new()), |card| image::of_card(tx, &card.id))?;
    known.extend(new.images().map(|image| image.hash.clone()));
    if new.content.images().any(|hash| !known.contains(hash)) {
        return Err(Error::Invalid(format!(
            "card {:?} names an image that it does not have; give `card upsert` the block's `path`",
            new.key
        )));
    }
    Ok(!known.is_empty())
}
