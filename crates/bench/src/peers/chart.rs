//! Draws comparisons as SVG: a panel each, a row for each class, and a mark for each tool's median time.

use crate::peers::report::{Comparison, number};

const WIDTH: f64 = 760.0;
const AXIS_LEFT: f64 = 130.0;
const AXIS_RIGHT: f64 = 720.0;
const ROW_HEIGHT: f64 = 22.0;

/// Shapes differ as well as colours, for readers who cannot tell the colours apart.
fn mark(tool: &str, x: f64, y: f64, hint: &str) -> String {
    let (colour, outline) = match tool {
        "nearmiss" => ("#0072b2", "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0"),
        "Zoekt" => ("#d55e00", "m-5-5h10v10h-10z"),
        "ripgrep" => ("#666666", "m0-6l6 11h-12z"),
        _ => ("#009e73", "m0-6l6 6l-6 6l-6-6z"),
    };
    format!(
        "<path d='M{x:.1} {y}{outline}' fill='{colour}' fill-opacity='0.85'><title>{hint}</title></path>\n"
    )
}

fn label(x: f64, y: f64, style: &str, text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.1}' y='{}' {style}>{text}</text>\n", y + 4.0)
}

pub fn svg(comparisons: &[Comparison]) -> String {
    let medians =
        |it: &Comparison| it.classes().iter().flat_map(|(_, rows)| it.medians(rows)).collect::<Vec<_>>();
    let powers: Vec<f64> = comparisons.iter().flat_map(medians).flatten().map(f64::log10).collect();
    // All panels share one scale, of whole powers of ten.
    let low = powers.iter().copied().fold(0.0, f64::min).floor();
    let high = powers.iter().copied().fold(1.0, f64::max).ceil();
    let x_of = |power: f64| AXIS_LEFT + (power - low) / (high - low) * (AXIS_RIGHT - AXIS_LEFT);

    let (mut body, mut y) = (String::new(), 0.0);
    for comparison in comparisons {
        let tools: Vec<&str> = ["nearmiss"].into_iter().chain(comparison.peers.iter().copied()).collect();
        y += ROW_HEIGHT;
        body += &label(12.0, y, "font-size='14' font-weight='bold'", comparison.title);
        for (place, tool) in tools.iter().rev().enumerate() {
            let x = AXIS_RIGHT - 50.0 - 90.0 * place as f64;
            body += &(mark(tool, x, y, tool) + &label(x + 11.0, y, "", tool));
        }
        let classes = comparison.classes();
        let (top, bottom) = (y + ROW_HEIGHT * 0.6, y + ROW_HEIGHT * (classes.len() as f64 + 0.5));
        for power in low as i32..=high as i32 {
            let x = x_of(power.into());
            let time = if power < 3 {
                format!("{} ms", 10f64.powi(power))
            } else {
                format!("{} s", 10f64.powi(power - 3))
            };
            body += &format!("<path d='M{x:.1} {top:.1}V{bottom:.1}' stroke='#ddd'/>\n");
            body += &label(x, bottom + 10.0, "text-anchor='middle' fill='#666'", &time);
        }
        for (class, rows) in classes {
            y += ROW_HEIGHT;
            body += &label(AXIS_LEFT - 14.0, y, "text-anchor='end'", class);
            body += &format!("<path d='M{AXIS_LEFT} {y}H{AXIS_RIGHT}' stroke='#f0f0f0'/>\n");
            for (tool, median) in tools.iter().zip(comparison.medians(&rows)).rev() {
                let hint = format!("{tool}: {} ms", number(median));
                body.extend(median.map(|median| mark(tool, x_of(median.log10()), y, &hint)));
            }
        }
        y += ROW_HEIGHT * 2.0;
    }
    let note = "Median time of each class; further left is quicker. A tool that ran out of time has no mark.";
    body += &label(12.0, y + 4.0, "fill='#666'", note);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {}' width='{WIDTH}' \
         font-family='sans-serif' font-size='12' fill='#222'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n",
        y + ROW_HEIGHT
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peers::report::tests::comparison;

    #[test]
    fn marks_lie_on_a_logarithmic_scale() {
        let drawn = svg(&[comparison(&[("a<b", "x", 0.01, Some(0.1)), ("slow", "y", 0.01, None)])]);
        assert!(
            drawn.contains("<path d='M425.0 44m-6 0a") && drawn.contains("<path d='M720.0 44m0-6l"),
            "{drawn}"
        );
        assert_eq!(drawn.matches("<title>ripgrep: ").count(), 2);
        assert!(drawn.contains(">a&lt;b<"));
    }
}
