//! Draws speeds as a bar chart in SVG.

const LABEL_WIDTH: f64 = 270.0;
const BAR_WIDTH: f64 = 380.0;
const ROW: usize = 28;

/// The first row is ours. The background is painted, so that the chart reads on a dark page too.
pub fn bars(title: &str, rows: &[(&str, f64)]) -> String {
    let fastest = rows.iter().map(|(_, speed)| *speed).fold(0.0, f64::max);
    let bar = |(index, (label, speed)): (usize, &(&str, f64))| {
        let (top, width) = (44 + ROW * index, (BAR_WIDTH * speed / fastest).max(1.0));
        let (baseline, colour) = (top + 15, if index == 0 { "#0b62c4" } else { "#9aa4af" });
        format!(
            "<text x=\"{}\" y=\"{baseline}\" text-anchor=\"end\">{label}</text>\
             <rect x=\"{LABEL_WIDTH}\" y=\"{top}\" width=\"{width:.1}\" height=\"20\" fill=\"{colour}\"/>\
             <text x=\"{:.1}\" y=\"{baseline}\">{speed:.0}</text>\n",
            LABEL_WIDTH - 10.0,
            LABEL_WIDTH + width + 8.0,
        )
    };
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"{}\" font-family=\"sans-serif\" \
         font-size=\"13\" fill=\"#1f2328\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
         <text x=\"16\" y=\"26\" font-weight=\"bold\">{title}</text>\n{}</svg>\n",
        52 + ROW * rows.len(),
        rows.iter().enumerate().map(bar).collect::<String>(),
    )
}
