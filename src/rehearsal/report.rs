//! The rehearsal's figures, as text.

use super::bill::{Bill, CPU_MS_PER_REQUEST};
use super::figures::{BothWays, EventFigures, Figures, OriginFigures, Peaks};
use super::options::{ISOLATES, Options};
use super::played::Played;
use super::sale::Sale;
use super::warnings::{RELAY_REQUESTS, ROOM_CALLS, ROOM_OPS};
use super::words::{dollars, time};
use crate::engine::base::{Millis, grouped};
use crate::sim::ArrivalPattern;

type Lines = Vec<String>;

pub fn text(file: &str, played: &Played, figures: &Figures) -> String {
    let sections = [
        Some(premise(file, played)),
        Some(waits(figures)),
        (!figures.events.is_empty()).then(|| events(&figures.events)),
        figures.origin.as_ref().map(origin),
        Some(load(&figures.peaks, played.relays())),
        Some(sale(&figures.bill, &played.options)),
        Some(month(figures, &played.options)),
        Some(warnings(&figures.warnings)),
    ];
    Vec::from_iter(sections.into_iter().flatten().map(|lines| lines.join("\n"))).join("\n\n")
}

fn premise(file: &str, Played { options, sale, .. }: &Played) -> Lines {
    let kind = if matches!(sale, Sale::Pool(..)) { "Pool" } else { "Event" };
    let curve = match options.arrival {
        ArrivalPattern::Even => "evenly",
        ArrivalPattern::Rush => "in a rush",
        ArrivalPattern::Peak => "with a peak",
    };
    let (visitors, within) = (grouped(options.visitors), time(options.within));
    let (leave, patience) = (100.0 * options.leave, time(options.patience));
    let (check_out, stay) = (100.0 * options.check_out, time(options.stay));
    vec![
        "Simulated rehearsal: nothing here was measured on Cloudflare".into(),
        row(kind, format!("{file}, admitting {} a minute", grouped(sale.limits().0))),
        row("Crowd", format!("{visitors}, arriving {curve} over {within}")),
        row("Leaving the queue", format!("{leave:.0}%, within {patience}")),
        row("Staying", format!("about {stay}; {check_out:.0}% check out")),
        row(
            "Data centres",
            format!("{}, of {ISOLATES} isolates each", grouped(options.data_centres)),
        ),
        row("Seed", options.seed.to_string()),
    ]
}

fn waits(Figures { waits, is_cut_short, most_inside, .. }: &Figures) -> Lines {
    let bound = if *is_cut_short { "more than " } else { "" };
    vec![
        "Waits (simulated)".into(),
        row("Admitted", grouped(waits.admitted)),
        row("Median", wait(waits.median_wait_ms)),
        row("p95", wait(waits.p95_wait_ms)),
        row("Longest", wait(waits.longest_wait_ms)),
        row("Time to drain", format!("{bound}{}", time(waits.drain_ms))),
        row("Most inside at once", grouped(*most_inside)),
    ]
}

fn events(events: &[EventFigures]) -> Lines {
    let cells = |cells: [String; 5]| cells.map(|cell| format!("{cell:<14}")).concat();
    let heads = ["Share", "Joined", "Admitted", "Median wait", "Time to drain"].map(Into::into);
    let mut lines = vec!["Events (simulated)".into(), row("", cells(heads))];
    for EventFigures { id, share, waits } in events {
        let [share, joined, admitted] = [*share, waits.joined, waits.admitted].map(grouped);
        let median = waits.median_wait_ms.map_or("-".into(), time);
        lines.push(row(id, cells([share, joined, admitted, median, time(waits.drain_ms)])));
    }
    lines
}

fn origin(BothWays { capacity, without_pacing, with_pacing }: &BothWays) -> Lines {
    let compare = |name, figure: &dyn Fn(&OriginFigures) -> String| {
        row(name, format!("{:<18}{}", figure(without_pacing), figure(with_pacing)))
    };
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    vec![
        format!("An origin that answers {} requests a second (simulated)", grouped(*capacity)),
        row("", format!("{:<18}With pacing", "Without pacing")),
        compare("Requests that fail", &|sale| percent(sale.failed)),
        compare("The same, after 2 min", &|sale| percent(sale.failed_once_settled)),
        compare("Capacity used", &|sale| percent(sale.capacity_used)),
        compare("Median wait", &|sale| wait(sale.waits.median_wait_ms)),
        compare("Time to drain", &|sale| time(sale.waits.drain_ms)),
    ]
}

fn load(peaks: &Peaks, relays: u32) -> Lines {
    let mut lines = vec![
        "Peak load, a second (simulated)".into(),
        row("Edge requests", grouped(peaks.edge_requests)),
    ];
    let objects = [
        (&*format!("Busiest of {relays} relays"), peaks.relay_requests, RELAY_REQUESTS),
        ("Room calls", peaks.room_calls, ROOM_CALLS),
        ("Room ops, besides joins", peaks.room_ops, ROOM_OPS),
        ("Pool calls", peaks.pool_calls, ROOM_CALLS),
        ("Calls to the list of codes", peaks.code_list_calls, RELAY_REQUESTS),
        ("Busiest Directory relay", peaks.directory_relay_requests, RELAY_REQUESTS),
        ("Directory calls", peaks.directory_calls, RELAY_REQUESTS),
    ];
    for (name, peak, limit) in objects.into_iter().filter(|(_, peak, _)| *peak > 0) {
        lines.push(row(name, format!("{} (limit {})", grouped(peak), grouped(limit))));
    }
    lines.push(row("Rows written", grouped(peaks.rows_written)));
    lines
}

fn sale(bill: &Bill, options: &Options) -> Lines {
    let title = "Cloudflare bill (simulated, at the paid plan's prices of December 2026)";
    let mut lines = items(title, bill, "This sale, at full price");
    lines.push(format!(
        "  Assumes {CPU_MS_PER_REQUEST} ms of CPU a request, and that none of the plan's included usage is left."
    ));
    if options.page_loads {
        lines.push(format!(
            "  Page loads are calculated, for a page every {} with {} assets.",
            time(options.page_every),
            options.assets
        ));
    }
    lines
}

fn month(figures: &Figures, options: &Options) -> Lines {
    let title = format!(
        "A month of {} other pages (calculated, less the plan's included usage)",
        grouped(options.monthly_pages)
    );
    let mut lines = items(&title, &figures.quiet_month, "Month without the sale");
    lines.push(charge("Month with the sale", "", figures.month_with_sale.dollars));
    lines.push("  docs/reference/costs.md says what both bills leave out.".into());
    lines
}

/// Lists a bill under its title. `total` is the name of its last row.
fn items(title: &str, bill: &Bill, total: &str) -> Lines {
    let items =
        bill.items.iter().map(|item| charge(item.name, &grouped(item.quantity), item.dollars));
    [title.into()].into_iter().chain(items).chain([charge(total, "", bill.dollars)]).collect()
}

fn warnings(warnings: &[String]) -> Lines {
    if warnings.is_empty() {
        return vec!["No warnings: every tier stays within its limit.".into()];
    }
    warnings.iter().map(|warning| format!("Warning: {warning}")).collect()
}

fn wait(duration: Option<Millis>) -> String {
    duration.map_or("nobody got in".into(), time)
}

fn charge(name: &str, quantity: &str, amount: f64) -> String {
    row(name, format!("{quantity:<15}{:>10}", dollars(amount)))
}

fn row(name: &str, value: String) -> String {
    format!("  {name:<25} {}", value.trim_end())
}
