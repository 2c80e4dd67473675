//! The sale over time, as an SVG with one panel for each thing that has a limit.

use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use anteroom::sim::Second;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::Rehearsal;
use crate::warnings::{RELAY_REQUESTS, ROOM_CALLS, ROOM_OPS};
use crate::words::count;

const WIDTH: u32 = 1200;
const ROW_HEIGHT: u32 = 280;
const FONT: &str = "sans-serif";
const CURVE: RGBColor = RGBColor(31, 100, 170);
const LIMIT: RGBColor = RGBColor(200, 60, 40);

/// About one for each pixel of a panel. A point is the peak of its seconds, so no spike is lost.
const POINTS: usize = 500;

struct Panel<'a> {
    seconds: &'a [Second],
    title: &'static str,
    value: fn(&Second) -> u32,
    limit: Option<u32>,
}

pub fn create(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(path)
}

pub fn draw(rehearsal: &Rehearsal) -> Result<String, Box<dyn Error>> {
    let panel =
        |title, value, limit| Panel { seconds: &rehearsal.measures.seconds, title, value, limit };
    let mut panels = vec![
        panel("Waiting", |second| second.waiting, None),
        panel("Inside", |second| second.active, rehearsal.sale.limits().1),
        panel("Edge requests a second", Second::edge_requests, None),
        panel("Busiest relay's requests a second", |at| at.busiest_relay, Some(RELAY_REQUESTS)),
        panel("Room calls a second", |second| second.room_calls, Some(ROOM_CALLS)),
        panel("Room ops a second, besides joins", Second::room_ops, Some(ROOM_OPS)),
    ];
    if let Some([without, with]) = rehearsal.both_ways() {
        let asked =
            |title| panel(title, |second| second.origin_requests, rehearsal.options.capacity);
        panels.extend([
            Panel {
                seconds: &without.seconds,
                ..asked("Origin's requests a second, without pacing")
            },
            Panel { seconds: &with.seconds, ..asked("Origin's requests a second, with pacing") },
        ]);
    }
    let rows = panels.len() / 2;
    let visitors = count(rehearsal.options.visitors);
    let title = format!("Simulated rehearsal of {visitors} visitors (limits in red)");
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (WIDTH, ROW_HEIGHT * rows as u32))
            .into_drawing_area();
        page.fill(&WHITE)?;
        let areas = page.margin(12, 0, 0, 0).titled(&title, (FONT, 26))?.split_evenly((rows, 2));
        for (panel, area) in panels.iter().zip(&areas) {
            panel.draw(area)?;
        }
        page.present()?;
    }
    Ok(svg)
}

impl Panel<'_> {
    fn draw(&self, area: &DrawingArea<SVGBackend, Shift>) -> Result<(), Box<dyn Error>> {
        let seconds = self.seconds;
        let peak = |seconds: &[Second]| seconds.iter().map(self.value).max().unwrap_or(0);
        let minutes = |seconds: usize| seconds as f64 / 60.0;
        let (end, top) = (minutes(seconds.len()), peak(seconds).max(self.limit.unwrap_or(0)));
        let mut chart = ChartBuilder::on(area)
            .caption(self.title, (FONT, 18))
            .margin(14)
            .x_label_area_size(36)
            .y_label_area_size(70)
            .build_cartesian_2d(0.0..end, 0..u64::from(top) * 11 / 10 + 1)?;
        chart
            .configure_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 14))
            .x_desc("minutes")
            .y_labels(6)
            .y_label_formatter(&|&value| count(value))
            .draw()?;
        if let Some(limit) = self.limit {
            chart.draw_series(LineSeries::new([0.0, end].map(|at| (at, limit.into())), LIMIT))?;
        }
        let step = seconds.len().div_ceil(POINTS);
        let points = seconds
            .chunks(step)
            .enumerate()
            .map(|(at, second)| (minutes(at * step), peak(second).into()));
        chart.draw_series(LineSeries::new(points, CURVE.stroke_width(2)))?;
        Ok(())
    }
}
