//! The rehearsal's figures, as text.

use std::io::{Result, Write};

use anteroom::engine::base::MINUTE;
use anteroom::sim::{Measures, Second};

use crate::Rehearsal;
use crate::bill::{self, CPU_MS_PER_REQUEST, Item};
use crate::options::{Curve, ISOLATES};
use crate::sale::Sale;
use crate::warnings::{self, RELAY_REQUESTS, ROOM_CALLS, ROOM_OPS};
use crate::words::{count, time};

type Section = fn(&mut dyn Write, &Rehearsal) -> Result<()>;

pub fn write(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    let origin = rehearsal.other_way.as_ref().map(|_| origin as Section);
    let events = rehearsal.options.pool.as_ref().map(|_| events as Section);
    for section in
        [premise, waits].into_iter().chain(events).chain(origin).chain([load, bill, warnings])
    {
        section(out, rehearsal)?;
        writeln!(out)?;
    }
    writeln!(out, "Plot: {}", rehearsal.options.plot.display())
}

fn premise(out: &mut dyn Write, Rehearsal { options, sale, .. }: &Rehearsal) -> Result<()> {
    let curve = match options.arrival {
        Curve::Even => "evenly",
        Curve::Rush => "in a rush",
        Curve::Peak => "with a peak",
    };
    let (file, rate) =
        (options.pool.as_ref().unwrap_or(&options.settings).display(), count(sale.limits().0));
    let (visitors, within) = (count(options.visitors), time(options.within));
    let (leave, patience) = (100.0 * options.leave, time(options.patience));
    let (check_out, stay) = (100.0 * options.check_out, time(options.stay));
    writeln!(out, "Simulated rehearsal: nothing here was measured on Cloudflare")?;
    row(
        out,
        if options.pool.is_some() { "Pool" } else { "Event" },
        format!("{file}, admitting {rate} a minute"),
    )?;
    row(out, "Crowd", format!("{visitors}, arriving {curve} over {within}"))?;
    row(out, "Leaving the queue", format!("{leave:.0}%, within {patience}"))?;
    row(out, "Staying", format!("about {stay}; {check_out:.0}% check out"))?;
    row(
        out,
        "Data centres",
        format!("{}, of {ISOLATES} isolates each", count(options.data_centres)),
    )?;
    row(out, "Seed", options.seed.to_string())
}

fn waits(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    let measures = &rehearsal.measures;
    writeln!(out, "Waits (simulated)")?;
    row(out, "Admitted", count(measures.stats.admitted))?;
    for (name, share) in [("Median", 0.5), ("p95", 0.95), ("Longest", 1.0)] {
        row(out, name, measures.wait_at(share).map_or("nobody got in".into(), time))?;
    }
    let drained = time(measures.time_to_drain());
    let bound = if rehearsal.was_cut_short() { "more than " } else { "" };
    row(out, "Time to drain", format!("{bound}{drained}"))?;
    row(out, "Most inside at once", count(measures.peak(|second| second.active)))
}

fn events(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    let Sale::Pool(tour, ids) = &rehearsal.sale else { return Ok(()) };
    let line =
        |cells: [String; 5]| cells.map(|cell| format!("{cell:<14}")).concat().trim_end().into();
    writeln!(out, "Events (simulated)")?;
    row(
        out,
        "",
        line(["Share", "Joined", "Admitted", "Median wait", "Time to drain"].map(Into::into)),
    )?;
    for ((id, event), measures) in ids.iter().zip(&tour.events).zip(&rehearsal.events) {
        let [share, joined, admitted] =
            [event.settings.share(), measures.stats.joined, measures.stats.admitted].map(count);
        let wait = measures.wait_at(0.5).map_or("-".into(), time);
        row(
            out,
            &format!("{id} "),
            line([share, joined, admitted, wait, time(measures.time_to_drain())]),
        )?;
    }
    Ok(())
}

fn origin(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    let (Some(sales), Some(capacity)) = (rehearsal.both_ways(), rehearsal.options.capacity) else {
        return Ok(());
    };
    writeln!(out, "An origin that answers {} requests a second (simulated)", count(capacity))?;
    row(out, "", format!("{:<18}With pacing", "Without pacing"))?;
    let mut compare = |name, figure: &dyn Fn(&Measures) -> String| {
        let [without, with] = sales.map(figure);
        row(out, name, format!("{without:<18}{with}"))
    };
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    compare("Requests that fail", &|run| percent(run.origin_from(0).0))?;
    compare("The same, after 2 min", &|run| percent(run.origin_from(2 * MINUTE).0))?;
    compare("Capacity used", &|run| percent(run.origin_from(2 * MINUTE).1 / f64::from(capacity)))?;
    compare("Median wait", &|run| run.wait_at(0.5).map_or("nobody got in".into(), time))?;
    compare("Time to drain", &|run| time(run.time_to_drain()))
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
    if rehearsal.options.pool.is_some() {
        row(out, "Pool calls", against(|second| second.pool_calls, ROOM_CALLS))?;
    }
    if rehearsal.measures.total(|second| second.code_list_calls) > 0 {
        row(
            out,
            "Calls to the list of codes",
            against(|second| second.code_list_calls, RELAY_REQUESTS),
        )?;
    }
    let busiest = against(|second| second.busiest_directory_relay, RELAY_REQUESTS);
    row(out, "Busiest Directory relay", busiest)?;
    row(out, "Directory calls", against(|second| second.directory_calls, RELAY_REQUESTS))?;
    row(out, "Rows written", peak(|second| second.rows_written))
}

fn bill(out: &mut dyn Write, rehearsal: &Rehearsal) -> Result<()> {
    let items = bill::items(rehearsal.sale.events(), &rehearsal.events);
    let line = |quantity: &str, dollars| format!("{quantity:<15}{:>10}", format!("${dollars:.2}"));
    writeln!(out, "Cloudflare bill (simulated, at the paid plan's prices of December 2026)")?;
    for item in &items {
        row(out, item.name, line(&count(item.quantity), item.dollars()))?;
    }
    row(out, "Total", line("", items.iter().map(Item::dollars).sum::<f64>()))?;
    writeln!(
        out,
        "  Assumes {CPU_MS_PER_REQUEST} ms of CPU a request. Leaves out admitted visitors' own page \
         requests, the waiting\n  page's files, webhooks, boards, \
         and the plan's monthly fee and included usage.\n  \
         docs/guides/rehearsal.md has the full list."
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
