//! Prompts, from the agent's hook to the phone and back. The events are those that the real agents
//! sent, with fields changed. `app/e2e/agents` runs the agents themselves.

mod answers;
mod cards;
mod lifetime;
mod signals;
mod terminal;

use serde_json::Value;

/// Every text on a card.
fn shown(card: &Value) -> Vec<&str> {
    let blocks = card["blocks"].as_array().unwrap().iter();
    blocks
        .flat_map(|block| ["text", "before", "after"].map(|field| block[field].as_str()))
        .flatten()
        .collect()
}
