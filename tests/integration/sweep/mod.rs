mod folders;
mod mistakes;
mod parameters;
mod reports;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::support::{Output, assert_close, folder, gridloom_in, zone};

type Row = BTreeMap<String, String>;

/// Under the raw model, `send.xml` takes bytes / 1e8 + flops / 2e9 seconds on it.
fn platform() -> String {
    zone(
        r#"<host id="a" speed="1Gf"/><host id="b" speed="2Gf"/><link id="wire" bandwidth="100MBps" latency="0s"/>
           <route src="a" dst="b"><link_ctn id="wire"/></route>"#,
    )
}

fn scripts(scripts: &[(&str, &[&str])]) -> String {
    let actors = scripts.iter().map(|(host, steps)| {
        let steps: String = steps.iter().map(|step| format!(r#"<argument value="{step}"/>"#)).collect();
        format!(r#"<actor host="{host}" function="script">{steps}</actor>"#)
    });
    format!(r#"<platform version="4.1">{}</platform>"#, actors.collect::<String>())
}

/// A folder with `e.toml`, the platform `p.xml`, some workloads for it, and further files.
struct Study(TempDir);

impl Study {
    fn new(experiment: &str, files: &[(&str, &str)]) -> Self {
        let send = scripts(&[("a", &["send box $bytes"]), ("b", &["recv box", "compute ${flops}"])]);
        let (platform, fixed) = (platform(), send.replace("$bytes", "100MB").replace("${flops}", "2Gf"));
        let own = [("e.toml", experiment), ("p.xml", &platform), ("send.xml", &send), ("fixed.xml", &fixed)];
        Self(folder(&[&own, files].concat()))
    }

    /// The experiment is for `p.xml` under the raw model.
    fn raw(rest: &str) -> Self {
        Self::new(&format!("platforms = ['p.xml']\nmodels = ['raw']\n{rest}"), &[])
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path().join(name), content).unwrap();
    }

    fn sweep(&self, options: &str) -> Output {
        gridloom_in(self.path(), &format!("sweep e.toml {options}"))
    }

    fn table(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path().join(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// Sweeps into `out`.
    #[track_caller]
    fn rows(&self) -> Vec<Row> {
        self.sweep("--out out").complains(0, &[]);
        self.table("out/results.csv")
    }

    #[track_caller]
    fn assert_makespans(&self, expected: &[f64]) {
        let makespans = numbers(&self.rows(), "makespan");
        assert_eq!(makespans.len(), expected.len(), "{makespans:?}");
        makespans.iter().zip(expected).for_each(|(got, expected)| assert_close(*got, *expected, 1e-9));
    }
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

fn numbers(rows: &[Row], name: &str) -> Vec<f64> {
    column(rows, name).iter().map(|text| text.parse().unwrap()).collect()
}
