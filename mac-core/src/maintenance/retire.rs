//! Taking long-finished cards and work out of the projection.

use crate::cards::card;
use crate::permissions::conversation;
use crate::permissions::prompt;
use crate::queue::work;
use crate::storage::limits;
use crate::storage::store::BETWEEN_TURNS;
use crate::{Fault, Store, Tx};

const IN_A_TURN: u32 = 500;

/// The Mac keeps them.
pub fn retire_finished(tx: &Tx) -> Result<(), Fault> {
    retire(tx, u32::MAX).map(drop)
}

/// The same, letting other writers in, since weeks of cards are due after the daemon has been off.
pub fn retire_in_turns(store: &mut Store) -> Result<(), Fault> {
    while store.write(|tx| retire(tx, IN_A_TURN))? {
        std::thread::sleep(BETWEEN_TURNS);
    }
    Ok(())
}

/// Up to `most` of each kind. True if there may be more.
fn retire(tx: &Tx, most: u32) -> Result<bool, Fault> {
    let cutoff = tx.now - limits::FINISHED_LIFE;
    let counts = [
        card::retire_finished(tx, cutoff, most)?,
        work::retire_finished(tx, cutoff, most)?,
        prompt::retire_excess(tx, most)?,
    ];
    conversation::forget(tx, cutoff)?;
    Ok(counts.contains(&(most as usize)))
}
