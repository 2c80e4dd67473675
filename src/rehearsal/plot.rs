//! The sale over time, as an SVG with one panel for each thing that has a limit.
//!
//! It writes the SVG itself, since Rust's usual plotting library needs a browser to measure text in Wasm.

use super::played::Played;
use super::warnings::{RELAY_REQUESTS, ROOM_CALLS, ROOM_OPS};
use crate::engine::base::grouped;
use crate::sim::Second;

const TITLE_HEIGHT: usize = 50;
const PANEL_WIDTH: usize = 600;
const PANEL_HEIGHT: usize = 270;

/// The part of a panel that has the curve, and where its top left corner is.
const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 170.0;
const LEFT: usize = 90;
const TOP: usize = 44;

/// About one for each pixel of a panel. A point is the peak of its seconds, so no spike is lost.
const POINTS: usize = 500;

struct Panel<'a> {
    seconds: &'a [Second],
    title: &'static str,
    value: fn(&Second) -> u32,
    limit: Option<u32>,
}

pub fn draw(played: &Played) -> String {
    let panel =
        |title, value, limit| Panel { seconds: &played.measures.seconds, title, value, limit };
    let mut panels = vec![
        panel("Waiting", |second| second.waiting, None),
        panel("Inside", |second| second.active, played.sale.limits().1),
        panel("Edge requests a second", Second::edge_requests, None),
        panel("Busiest relay's requests a second", |at| at.busiest_relay, Some(RELAY_REQUESTS)),
        panel("Room calls a second", |second| second.room_calls, Some(ROOM_CALLS)),
        panel("Room ops a second, besides joins", Second::room_ops, Some(ROOM_OPS)),
    ];
    if let Some([without, with]) = played.both_ways() {
        let asked = |title| panel(title, |second| second.origin_requests, played.options.capacity);
        panels.extend([
            Panel {
                seconds: &without.seconds,
                ..asked("Origin's requests a second, without pacing")
            },
            Panel { seconds: &with.seconds, ..asked("Origin's requests a second, with pacing") },
        ]);
    }

    let (width, height) = (2 * PANEL_WIDTH, TITLE_HEIGHT + PANEL_HEIGHT * panels.len() / 2);
    let visitors = grouped(played.options.visitors);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" text-anchor="middle">
<rect width="100%" height="100%" fill="white"/>
<text x="{PANEL_WIDTH}" y="34" font-size="22">Simulated rehearsal of {visitors} visitors (limits in red)</text>
"#
    );
    for (nth, panel) in panels.iter().enumerate() {
        let x = LEFT + nth % 2 * PANEL_WIDTH;
        let y = TITLE_HEIGHT + TOP + nth / 2 * PANEL_HEIGHT;
        svg += &format!("<g transform=\"translate({x} {y})\">\n{}\n</g>\n", panel.draw());
    }
    svg + "</svg>\n"
}

impl Panel<'_> {
    fn draw(&self) -> String {
        let peak = |seconds: &[Second]| seconds.iter().map(self.value).max().unwrap_or(0);
        let top = u64::from(peak(self.seconds).max(self.limit.unwrap_or(0))) * 11 / 10 + 1;
        let end = self.seconds.len().max(1) as u64;
        let (unit, in_unit) = match end {
            ..300 => ("seconds", 1),
            300..18_000 => ("minutes", 60),
            _ => ("hours", 3_600),
        };
        let x = |second: u64| WIDTH * second as f64 / end as f64;
        let y = |value: u64| HEIGHT * (1.0 - value as f64 / top as f64);
        let (middle, below) = (WIDTH / 2.0, HEIGHT + 18.0);

        let mut shapes = vec![
            format!(r#"<text x="{middle}" y="-12" font-size="15">{}</text>"#, self.title),
            format!(r#"<text x="{middle}" y="{below}" dy="18">{unit}</text>"#),
        ];
        for tick in ticks(end / in_unit) {
            let x = x(tick * in_unit);
            shapes.push(format!(r#"<path d="M{x:.1} 0V{HEIGHT}" stroke="gainsboro"/>"#));
            shapes.push(format!(r#"<text x="{x:.1}" y="{below}">{tick}</text>"#));
        }
        for tick in ticks(top) {
            let (y, label) = (y(tick), grouped(tick));
            shapes.push(format!(r#"<path d="M0 {y:.1}H{WIDTH}" stroke="gainsboro"/>"#));
            shapes.push(format!(
                r#"<text x="-8" y="{y:.1}" dy="4" text-anchor="end">{label}</text>"#
            ));
        }
        shapes.push(format!(r#"<path d="M0 0V{HEIGHT}H{WIDTH}" fill="none" stroke="black"/>"#));
        if let Some(limit) = self.limit {
            let y = y(limit.into());
            shapes.push(format!(r#"<path d="M0 {y:.1}H{WIDTH}" stroke="firebrick"/>"#));
        }
        let step = self.seconds.len().div_ceil(POINTS).max(1);
        let points = self.seconds.chunks(step).enumerate().map(|(nth, seconds)| {
            format!("{:.1},{:.1}", x((nth * step) as u64), y(peak(seconds).into()))
        });
        shapes.push(format!(
            r#"<polyline points="{}" fill="none" stroke="steelblue" stroke-width="2" stroke-linejoin="round"/>"#,
            Vec::from_iter(points).join(" ")
        ));
        shapes.join("\n")
    }
}

/// Returns up to seven round numbers from 0 to `end`.
fn ticks(end: u64) -> impl Iterator<Item = u64> {
    let mut steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    let step = steps.find(|step| end / step <= 6).unwrap_or(1);
    (0..=end / step).map(move |nth| nth * step)
}
