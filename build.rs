//! Builds the web app into `OUT_DIR/app`, for the binary to embed. The work is done on a copy, so a
//! build never writes to the checkout. It also gives the linker `layout.ld`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Names a folder that `npm run build` has filled, for a build without Node.
const PREBUILT: &str = "ASSENT_PREBUILT_APP";
const NOT_SOURCE: [&str; 5] = ["bench", "dist", "e2e", "node_modules", "test-results"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    println!("cargo::rerun-if-changed=supabase/migrations");
    order_functions();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let (source, built) = (out.join("app-source"), out.join("app"));
    if let Some(prebuilt) = env::var_os(PREBUILT) {
        return replace(Path::new(&prebuilt), &built);
    }

    fs::create_dir_all(&source)?;
    for entry in fs::read_dir("app")? {
        let entry = entry?;
        if !NOT_SOURCE.iter().any(|name| entry.file_name() == *name) {
            replace(&entry.path(), &source.join(entry.file_name()))?;
        }
    }
    let (lock, installed) = (fs::read("app/package-lock.json")?, out.join("installed-lock.json"));
    if !fs::read(&installed).is_ok_and(|installed| installed == lock) {
        npm(&source, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
        fs::write(installed, lock)?;
    }
    npm(&source, &["run", "build", "--", "--outDir", &built.to_string_lossy()]);
    Ok(())
}

/// Only with the default linker, since not every other can read the script.
fn order_functions() {
    println!("cargo::rerun-if-changed=layout.ld");
    let setting = |name| env::var(name).unwrap_or_default();
    let has_other_linker = env::var_os("RUSTC_LINKER").is_some()
        || setting("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if setting("PROFILE") == "release"
        && setting("TARGET") == "x86_64-unknown-linux-gnu"
        && !has_other_linker
    {
        println!("cargo::rustc-link-arg-bins=-T{}/layout.ld", setting("CARGO_MANIFEST_DIR"));
    }
}

fn replace(from: &Path, to: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", from.display());
    if to.is_dir() {
        fs::remove_dir_all(to)?;
    }
    copy(from, to)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let entry = entry?;
        copy(&entry.path(), &to.join(entry.file_name()))
    })
}

fn npm(folder: &Path, arguments: &[&str]) {
    let status = Command::new("npm").args(arguments).current_dir(folder).status();
    let status = status.expect("building Assent needs npm, from Node.js 20.19 or later");
    assert!(status.success(), "`npm {}` failed", arguments.join(" "));
}
