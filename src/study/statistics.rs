//! Means of replications, with their confidence intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A mean, and its 95% confidence interval where there were several runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Estimate {
    /// `None` if any run had no value.
    pub mean: Option<f64>,
    /// The lower end of the interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
}

impl Estimate {
    /// From independent runs, by Student's t.
    pub fn of(values: impl IntoIterator<Item = Option<f64>>) -> Self {
        Self::with_quantile(values, quantile_975)
    }

    fn with_quantile(values: impl IntoIterator<Item = Option<f64>>, quantile_975: impl Fn(f64) -> f64) -> Self {
        let Some(values) = values.into_iter().collect::<Option<Vec<f64>>>().filter(|values| !values.is_empty()) else {
            return Self::default();
        };
        let count = values.len() as f64;
        // Summing from the first value keeps the mean of equal values exact.
        let mean = values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / count;
        let half_width = (values.len() > 1).then(|| {
            let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
            if variance == 0.0 { 0.0 } else { quantile_975(count - 1.0) * (variance / count).sqrt() }
        });
        Self { mean: Some(mean), low: half_width.map(|half| mean - half), high: half_width.map(|half| mean + half) }
    }

    /// Half the width of the interval.
    pub fn half_width(&self) -> Option<f64> {
        Some((self.high? - self.low?) / 2.0)
    }
}

/// For many estimates from the same number of runs, since Student's quantile costs more than all the rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimator(f64);

impl Estimator {
    pub fn new(runs: usize) -> Self {
        Self(quantile_975(runs as f64 - 1.0))
    }

    pub fn of(self, values: impl IntoIterator<Item = Option<f64>>) -> Estimate {
        Estimate::with_quantile(values, |_| self.0)
    }
}

fn quantile_975(degrees_of_freedom: f64) -> f64 {
    // Beyond this the normal's quantile is closer to the truth than statrs gets.
    const AS_GOOD_AS_NORMAL: f64 = 1e5;
    match StudentsT::new(0.0, 1.0, degrees_of_freedom) {
        Ok(student) if degrees_of_freedom < AS_GOOD_AS_NORMAL => student.inverse_cdf(0.975),
        _ => 1.959_963_984_540_054,
    }
}
