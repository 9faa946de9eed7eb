/*
 * Orders the release binary's functions on Linux, which maps 64 KB or more around each one that runs.
 * Mixed in with the rest, the quarter of the code that the daemon uses keeps nearly all of it resident.
 *
 * A pattern is part of a mangled name, in which each word follows its length. A function goes with the
 * first line that it matches. A line that is out of date costs only memory: see `scripts/bench idle`.
 */
SECTIONS {
  .text.ordered : {
    /* What the daemon seldom or never runs. */
    *(.text.*7hosting4hook* .text.*7hosting5setup* .text.*7session* .text.*6follow* .text.*5agent5entry*)
    *(.text.*6import* .text.*6backup* .text.*5feeds8document* .text.*4mind6update* .text.*4card6source*)
    *(.text.*7sandbox5proxy* .text.*7picture* .text.*13mobile_bridge5trial* .text.*7similar4text*)
    *(.text.*13clap_complete* .text.*12backtrace_rs* .text.*7lexical* .text.*11visit_bytes*)

    /* What all code uses. The compiler keeps one copy of a helper, under the name of any feature that needs it. */
    *(.text.*12clap_builder*)
    *(.text.*4sync*)
    *(.text.*5alloc6string* .text.*13drop_in_place* .text.*6borrow*)

    /* The rest of each large part, so that one which is not in use stays on the disk. */
    *(.text.*10algorithms*)
    *(.text.*5owner*)
    *(.text.*4sort6stable*)
    *(.text.*4rmcp*)
    *(.text.*12aho_corasick*)
    *(.text.*28agent_client_protocol_schema*)
    *(.text.*21agent_client_protocol*)
    *(.text.*5agent*)
    *(.text.*15serialize_entry*)
    *(.text.*10serde_json*)
    *(.text.*6daemon*)
  }
} INSERT AFTER .text;
