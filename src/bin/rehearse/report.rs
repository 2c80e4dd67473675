//! The rehearsal's figures, as text.

use std::io::{Result, Write};

use anteroom::engine::base::time::{Millis, SECOND};
use anteroom::sim::Second;

use crate::Rehearsal;
use crate::bill::{self, CPU_MS_PER_REQUEST, Item};
use crate::options::Curve;
use crate::warnings::{self, RELAY_REQUESTS, ROOM_CALLS, ROOM_OPS};
use crate::words::{count, time};

pub fn write(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    for section in [premise, waits, load, bill, warnings] {
        section(out, rehearsal)?;
        writeln!(out)?;
    }
    writeln!(out, "Plot: {}", rehearsal.options.plot.display())
}

fn premise(out: &mut dyn Write, Rehearsal { options, scenario, .. }: &Rehearsal) -> Result<()> {
    let curve = match options.arrival {
        Curve::Even => "evenly",
        Curve::Rush => "in a rush",
        Curve::Peak => "with a peak",
    };
    let (file, rate) = (options.settings.display(), count(scenario.settings.rate_per_minute));
    let (visitors, within) = (count(options.visitors), time(options.within));
    let (leave, patience) = (100.0 * options.leave, time(options.patience));
    let (check_out, stay) = (100.0 * options.check_out, time(options.stay));
    writeln!(out, "Simulated rehearsal: nothing here was measured on Cloudflare")?;
    row(out, "Event", format!("{file}, admitting {rate} a minute"))?;
    row(out, "Crowd", format!("{visitors}, arriving {curve} over {within}"))?;
    row(out, "Leaving the queue", format!("{leave:.0}%, within {patience}"))?;
    row(out, "Staying", format!("about {stay}; {check_out:.0}% check out"))?;
    row(out, "Data centres", count(options.data_centres))?;
    row(out, "Seed", options.seed.to_string())
}

fn waits(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    let measures = &rehearsal.measures;
    writeln!(out, "Waits (simulated)")?;
    row(out, "Admitted", count(measures.stats.admitted))?;
    for (name, share) in [("Median", 0.5), ("p95", 0.95), ("Longest", 1.0)] {
        row(out, name, measures.wait_at(share).map_or("nobody got in".into(), time))?;
    }
    let last_busy = measures.seconds.iter().rposition(|it| it.starts > 0 || it.waiting > 0);
    let drained = time(last_busy.map_or(0, |index| index as Millis + 1) * SECOND);
    let bound = if rehearsal.was_cut_short() { "more than " } else { "" };
    row(out, "Time to drain", format!("{bound}{drained}"))?;
    row(out, "Most inside at once", count(measures.peak(|second| second.active)))
}

fn load(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    let peak = |of: fn(&Second) -> u32| count(rehearsal.measures.peak(of));
    let against = |of, limit: u32| format!("{} (limit {})", peak(of), count(limit));
    let busiest = format!("Busiest of {} relays", rehearsal.relays());
    writeln!(out, "Peak load, a second (simulated)")?;
    row(out, "Edge requests", peak(Second::edge_requests))?;
    row(out, &busiest, against(|second| second.busiest_relay, RELAY_REQUESTS))?;
    row(out, "Room calls", against(|second| second.room_calls, ROOM_CALLS))?;
    row(out, "Room ops, besides joins", against(Second::room_ops, ROOM_OPS))?;
    row(out, "Rows written", peak(|second| second.rows_written))
}

fn bill(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    let items = bill::items(&rehearsal.measures, rehearsal.relays());
    let line = |quantity: &str, dollars| format!("{quantity:<15}{:>10}", format!("${dollars:.2}"));
    writeln!(out, "Cloudflare bill (simulated, at the paid plan's prices of December 2026)")?;
    for item in &items {
        row(out, item.name, line(&count(item.quantity), item.dollars()))?;
    }
    row(out, "Total", line("", items.iter().map(Item::dollars).sum::<f64>()))?;
    writeln!(
        out,
        "  Assumes {CPU_MS_PER_REQUEST} ms of CPU a request. Leaves out admitted visitors' own page \
         requests, the waiting\n  page's files, webhooks, boards, Directory reads, \
         and the plan's monthly\n  fee and included usage. docs/rehearsal.md has the full list."
    )
}

fn warnings(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    let warnings = warnings::all(rehearsal);
    if warnings.is_empty() {
        return writeln!(out, "No warnings: every tier stays within its limit.");
    }
    warnings.iter().try_for_each(|warning| writeln!(out, "Warning: {warning}"))
}

fn row(out: &mut dyn Write, name: &str, value: String) -> Result<()> {
    writeln!(out, "  {name:<26}{value}")
}
