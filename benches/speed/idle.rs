//! What the daemon uses while nothing happens.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::figure::Figure;
use crate::workload::Workload;

/// Keeps the last poll out of the window, and the next two in.
const LEAD: Duration = Duration::from_secs(5);
/// A whole number of turns of the daemon's 30- and 60-second timers.
const WINDOW: Duration = Duration::from_mins(2);

struct Reading {
    rss_kib: f64,
    cpu_seconds: f64,
}

pub fn measure(workload: &mut Workload) -> Vec<Figure> {
    eprintln!("Watching the idle daemon for {WINDOW:?}");
    let Workload { mac, project, cards, .. } = workload;
    let address = fs::read(mac.home().join("run/daemon.json")).unwrap();
    let pid = serde_json::from_slice::<Value>(&address).unwrap()["pid"].to_string();
    mac.sync();
    sleep(LEAD);

    project.take_traffic();
    let (start, before) = (Instant::now(), read(&pid));
    sleep(WINDOW);
    let (after, seconds) = (read(&pid), start.elapsed().as_secs_f64());
    let requests = project.take_traffic().len();
    assert_eq!(mac.cloud()["doorbell"], true);

    let cpu = after.cpu_seconds - before.cpu_seconds;
    let figures = [
        Figure::new("idleRssMiB", *cards, after.rss_kib / 1024.0).because(
            mapped_mib(&pid).map_or_else(String::new, |it| format!("{it:.1} are mapped files")),
        ),
        Figure::new("idleCpuPercent", *cards, 100.0 * cpu / seconds)
            .because(format!("{cpu:.2}s in {seconds:.0}s")),
        Figure::new("idleRequestsPerHour", *cards, (3600.0 * requests as f64 / seconds).round())
            .because(format!("{requests} in {seconds:.0}s")),
    ];
    figures.map(Figure::headline).into()
}

/// The program and its libraries. How much of them Linux maps depends on how it has cached them.
fn mapped_mib(pid: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kib = status.split_once("RssFile:")?.1.split_whitespace().next()?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}

/// A process with one thread can be measured to the nanosecond on Linux.
pub fn run_time(pid: u32) -> Duration {
    let exact = fs::read_to_string(format!("/proc/{pid}/schedstat")).ok();
    let nanoseconds = exact.and_then(|stat| stat.split(' ').next()?.parse().ok());
    nanoseconds.map_or_else(
        || Duration::from_secs_f64(read(&pid.to_string()).cpu_seconds),
        Duration::from_nanos,
    )
}

fn read(pid: &str) -> Reading {
    let ps = |column| {
        let output = Command::new("ps").args(["-o", column, "-p", pid]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let number = |text: &str| text.trim().parse::<f64>().expect("a number");
    // Linux's `ps` gives whole seconds. Its user and system times here are in hundredths.
    let cpu_seconds = match fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => stat.split(' ').skip(13).take(2).map(number).sum::<f64>() / 100.0,
        Err(_) => ps("time=").split(':').map(number).fold(0.0, |total, part| total * 60.0 + part),
    };
    Reading { rss_kib: number(&ps("rss=")), cpu_seconds }
}
