//! Which plots a sweep gets: a metric against a parameter, a line for each strategy, and one plot for each value of
//! whatever else varies.

use indexmap::{IndexMap, IndexSet};

use super::tables::shown;
use crate::diagnostic::Diagnostic;
use crate::format::experiment::{self, Text};
use crate::report::Figure;
use crate::report::chart::{Axis, Bar, BarChart, LineChart, Point, Scale, Series, Unit};
use crate::study::sweep::{Factor, Place, Results};
use crate::units::{Dimension, grouped};

/// Beyond these, a page of plots is no longer read, and the summary serves better.
const MOST_PANELS: usize = 24;
const MOST_LINES: usize = 18;
const MOST_BARS: usize = 60;
/// A line with more points is drawn through this many, evenly spread.
const MOST_POINTS: usize = 1000;

const NAME_JOINT: &str = "-by-";

pub fn is_file_name(name: &str) -> bool {
    name.contains(NAME_JOINT) && name.ends_with(".svg")
}

pub struct Plot {
    pub figure: Figure,
    pub file_name: String,
    pub caption: String,
}

#[derive(Default)]
pub struct Plots {
    pub drawn: Vec<Plot>,
    /// Those that the plots show.
    pub metrics: IndexSet<usize>,
    /// How many were not drawn, as there would be too many.
    pub left_out: usize,
    pub warnings: Vec<Diagnostic>,
    /// How many plots have each stem of a file name.
    stems: IndexMap<String, usize>,
}

/// The combinations of one plot, and what sets them apart.
struct Panel<'a> {
    results: &'a Results,
    request: &'a experiment::Plot,
    metric: usize,
    x: Option<Factor>,
    lines: Option<Factor>,
    /// The factors that vary in the sweep, but not within this plot.
    fixed: &'a [Factor],
    places: Vec<Place>,
}

impl Plots {
    pub fn of(results: &Results) -> Self {
        let (mut plots, presentation) = (Self::default(), &results.experiment.presentation);
        let default = [experiment::Plot::default()];
        for request in if presentation.plots.is_empty() { &default } else { &presentation.plots[..] } {
            match &request.y {
                Some(name) if results.metric(&name.text).is_none() => plots.warn_of_unknown(results, name),
                _ => plots.add_request(results, request),
            }
        }
        let is_unknown = |name: &&Text| results.metric(&name.text).is_none() && results.factor(&name.text).is_none();
        presentation
            .labels
            .iter()
            .map(|(name, _)| name)
            .filter(is_unknown)
            .for_each(|name| plots.warn_of_unknown(results, name));
        plots
    }

    fn warn_of_unknown(&mut self, results: &Results, name: &Text) {
        let warning = Diagnostic::warning(format!("no run has a metric `{}`", name.text));
        let warning = warning.choices(&name.text, results.metrics.iter().map(|metric| metric.name.as_str()));
        self.warnings.push(results.experiment.locate(warning, name));
    }

    fn add_request(&mut self, results: &Results, request: &experiment::Plot) {
        let named = |name: &Option<Text>| results.factor(&name.as_ref()?.text);
        let varying = results.varying_factors();
        let is_numeric = |factor: Factor| results.quantity(Place::default(), factor).is_some();
        let numeric =
            varying.iter().copied().filter(|&factor| is_numeric(factor) && Some(factor) != named(&request.lines));
        let xs: Vec<Option<Factor>> = match named(&request.x) {
            None if numeric.clone().count() > 0 => numeric.map(Some).collect(),
            given => vec![given],
        };
        for x in xs {
            let mut others: Vec<Factor> = varying.iter().copied().filter(|&factor| Some(factor) != x).collect();
            let default = others.iter().find(|&&factor| factor == Factor::Strategy).or(others.first()).copied();
            let lines = named(&request.lines).or(default);
            others.retain(|&factor| Some(factor) != lines);
            let panels = panels(results, request, &others);
            self.left_out += panels.len().saturating_sub(MOST_PANELS);
            for (metric, places) in panels.into_iter().take(MOST_PANELS) {
                let panel = Panel { results, request, metric, x, lines, fixed: &others, places };
                self.add(&panel, x.filter(|&x| is_numeric(x)));
            }
        }
    }

    fn add(&mut self, panel: &Panel, numeric_x: Option<Factor>) {
        let (figure, caption) = numeric_x.map_or_else(|| panel.bars(), |x| panel.lines(x));
        let across = panel.results.name(panel.x.or(panel.lines).unwrap_or(Factor::Strategy));
        // Some disks do not tell letter cases apart.
        let stem = format!("{}{NAME_JOINT}{across}", panel.results.metrics[panel.metric].name).to_lowercase();
        let stem = stem.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-");
        let count = self.stems.entry(stem.clone()).or_default();
        *count += 1;
        let file_name = if *count == 1 { format!("{stem}.svg") } else { format!("{stem}-{count}.svg") };
        self.metrics.insert(panel.metric);
        self.drawn.push(Plot { figure, file_name, caption });
    }
}

/// The combinations, split by their metric and the `fixed` factors. A part without any value is left out.
fn panels(results: &Results, request: &experiment::Plot, fixed: &[Factor]) -> Vec<(usize, Vec<Place>)> {
    let mut panels = IndexMap::<_, Vec<Place>>::new();
    for &place in &results.combinations {
        let metric =
            request.y.as_ref().map_or_else(|| results.objective(place.workload), |name| results.metric(&name.text));
        if let Some(metric) = metric {
            let labels: Vec<&str> = fixed.iter().map(|&factor| results.label(place, factor)).collect();
            panels.entry((metric, labels)).or_default().push(place);
        }
    }
    let panels = panels.into_iter().map(|((metric, _), places)| (metric, places));
    panels
        .filter(|(metric, places)| places.iter().any(|&place| results.estimate(place, *metric).mean.is_some()))
        .collect()
}

fn scale(log: Option<bool>) -> Scale {
    log.map_or(Scale::Auto, |log| if log { Scale::Log } else { Scale::Linear })
}

impl Panel<'_> {
    /// What the experiment calls a metric or a parameter.
    fn label(&self, name: &str) -> String {
        let labels = &self.results.experiment.presentation.labels;
        labels
            .iter()
            .find(|(known, _)| known.text == name)
            .map_or_else(|| name.replace('_', " "), |(_, label)| label.clone())
    }

    fn describe(&self, place: Place, factor: Factor) -> String {
        let value = shown(self.results, place, factor);
        match factor {
            Factor::Parameter(_) => format!("{} = {value}", self.label(self.results.name(factor))),
            _ => value,
        }
    }

    fn y_axis(&self) -> Axis {
        let metric = &self.results.metrics[self.metric];
        Axis { title: self.label(&metric.name), unit: metric.measure.into(), scale: scale(self.request.log_y) }
    }

    fn title(&self, mut subject: String) -> String {
        subject.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        let fixed: Vec<_> = self.fixed.iter().map(|&factor| self.describe(self.places[0], factor)).collect();
        if fixed.is_empty() { subject } else { format!("{subject}: {}", fixed.join(", ")) }
    }

    /// The name of the line or bar of a place.
    fn name(&self, place: Place, factors: &[Option<Factor>]) -> String {
        let parts: Vec<_> = factors.iter().flatten().map(|&factor| self.describe(place, factor)).collect();
        let names = [parts.join(", "), self.describe(place, Factor::Strategy)];
        names.into_iter().find(|name| !name.is_empty()).unwrap_or_else(|| self.describe(place, Factor::Workload))
    }

    fn lines(&self, x: Factor) -> (Figure, String) {
        let mut lines = IndexMap::<_, Vec<Place>>::new();
        for &place in &self.places {
            lines.entry(self.lines.map(|factor| self.results.label(place, factor))).or_default().push(place);
        }
        let mut caption = self.caption("Bands", lines.len().saturating_sub(MOST_LINES));
        if lines.values().any(|places| places.len() > MOST_POINTS) {
            caption += &format!(" Each line is drawn through {} of its points.", grouped(MOST_POINTS as u64));
        }
        let series: Vec<_> = lines.into_values().take(MOST_LINES).map(|places| self.series(places, x)).collect();
        let is_whole = series.iter().flat_map(|series| &series.points).all(|point| point.x.fract() == 0.0);
        let unit = match self.results.quantity(self.places[0], x).map_or(Dimension::Number, |(dimension, _)| dimension)
        {
            Dimension::Number if is_whole => Unit::Count,
            dimension => dimension.into(),
        };
        let (x, y) =
            (Axis { title: self.label(self.results.name(x)), unit, scale: scale(self.request.log_x) }, self.y_axis());
        let title = self.title(format!("{} against {}", y.title, x.title));
        (LineChart { title, x, y, series }.figure(), caption)
    }

    fn series(&self, mut places: Vec<Place>, x: Factor) -> Series {
        let across = |place: Place| self.results.quantity(place, x).map_or(f64::NAN, |(_, value)| value);
        places.sort_by(|a, b| across(*a).total_cmp(&across(*b)));
        let (last, count) = (places.len() - 1, places.len().min(MOST_POINTS));
        let spread = (0..count).map(|step| places[step * last / (count - 1).max(1)]);
        let points = spread.map(|place| Point { x: across(place), y: self.results.estimate(place, self.metric) });
        Series { name: self.name(places[0], &[self.lines]), points: points.collect() }
    }

    fn bars(&self) -> (Figure, String) {
        let bars = self.places.iter().take(MOST_BARS).map(|&place| Bar {
            name: self.name(place, &[self.x, self.lines]),
            value: self.results.estimate(place, self.metric),
            remark: self.results.obstacle(place).unwrap_or("no value").into(),
        });
        let axis = self.y_axis();
        let chart = BarChart { title: self.title(axis.title.clone()), axis, bars: bars.collect(), bound: None };
        (chart.figure(), self.caption("Whiskers", self.places.len().saturating_sub(MOST_BARS)))
    }

    fn caption(&self, intervals: &str, left_out: usize) -> String {
        let mut caption = match self.results.replications() {
            1 => "Single runs.".to_owned(),
            count => format!("Means of {} replications. {intervals} are 95% confidence intervals.", grouped(count)),
        };
        let gaps = self.places.iter().filter(|&&place| self.results.estimate(place, self.metric).mean.is_none());
        let obstacles: IndexSet<&str> = gaps.filter_map(|&place| self.results.obstacle(place)).collect();
        if !obstacles.is_empty() {
            caption +=
                &format!(" Values are missing where a run is marked {}.", Vec::from_iter(obstacles).join(" or "));
        }
        if left_out > 0 {
            caption += &format!(" The plot leaves out {} more, which summary.csv has.", grouped(left_out as u64));
        }
        caption
    }
}
