//! Wall time and peak memory of whole processes.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Measured {
    pub seconds: f64,
    pub megabytes: Option<f64>,
}

impl Measured {
    pub fn median(mut seconds: Vec<f64>, megabytes: Option<f64>) -> Self {
        seconds.sort_by(f64::total_cmp);
        Self { seconds: seconds[seconds.len() / 2], megabytes }
    }

    /// Formats the time as a multiple of that of `base`, and in milliseconds.
    pub fn as_multiple_of(self, base: Self) -> String {
        format!("{:.2}× ({})", self.seconds / base.seconds, Self { megabytes: None, ..self })
    }
}

impl std::fmt::Display for Measured {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:.*} ms", if self.seconds < 0.01 { 2 } else { 0 }, self.seconds * 1000.0)?;
        self.megabytes.map_or(Ok(()), |megabytes| write!(out, ", {megabytes:.0} MB"))
    }
}

/// Finds a program among those that `.ci/tools` installs, or else on the `PATH`.
fn find_program(name: &str) -> Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools/bin");
    let folders = [tools].into_iter().chain(std::env::split_paths(&path));
    folders
        .map(|folder| folder.join(name))
        .find(|it| it.is_file())
        .with_context(|| format!("no {name}; run .ci/tools"))
}

pub struct Job {
    folder: PathBuf,
    words: Vec<String>,
    input: Option<PathBuf>,
    variables: Vec<(String, String)>,
    allows_findings: bool,
    /// The files that the command edits, each with the text that it gets before every run.
    restored: Vec<(PathBuf, String)>,
}

impl Job {
    pub fn new(folder: &Path, words: &[&str]) -> Self {
        Self {
            folder: folder.to_owned(),
            words: words.iter().map(|it| (*it).to_owned()).collect(),
            input: None,
            variables: Vec::new(),
            allows_findings: false,
            restored: Vec::new(),
        }
    }

    /// Accepts the exit code 1. Any other but 0 stops the benchmark.
    pub fn allowing_findings(self) -> Self {
        Self { allows_findings: true, ..self }
    }

    pub fn restoring(self, restored: Vec<(PathBuf, String)>) -> Self {
        Self { restored, ..self }
    }

    pub fn input(self, name: &str) -> Self {
        Self { input: Some(self.folder.join(name)), ..self }
    }

    pub fn variables(self, variables: &[(String, String)]) -> Self {
        Self { variables: variables.to_vec(), ..self }
    }

    /// Runs the command, prefixed by `wrapper`, and returns its wall time in seconds.
    pub fn run(&self, wrapper: &[PathBuf]) -> Result<f64> {
        self.restored.iter().try_for_each(|(path, text)| std::fs::write(path, text))?;
        let program = find_program(&self.words[0])?;
        let mut words = wrapper.iter().chain([&program]);
        let mut command = Command::new(words.next().context("no program")?);
        command
            .args(words)
            .args(&self.words[1..])
            .current_dir(&self.folder)
            .env_clear()
            .env("HOME", &self.folder)
            .envs(self.variables.iter().cloned());
        command.stdin(
            self.input
                .as_ref()
                .map(std::fs::File::open)
                .transpose()?
                .map_or(Stdio::null(), Stdio::from),
        );
        let start = Instant::now();
        let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
        ensure!(
            status.success() || self.allows_findings && status.code() == Some(1),
            "{:?} failed in {}: {status}",
            self.words,
            self.folder.display()
        );
        Ok(start.elapsed().as_secs_f64())
    }

    fn peak_megabytes(&self) -> Result<f64> {
        let report = tempfile::NamedTempFile::new()?;
        self.run(&[
            find_program("time")?,
            "--quiet".into(),
            "--format=%M".into(),
            "--output".into(),
            report.path().into(),
        ])?;
        Ok(std::fs::read_to_string(report.path())?.trim().parse::<f64>()? * 1024.0 / 1e6)
    }
}

/// Returns each job's median time and peak memory. The jobs are interleaved, so that background
/// load affects them equally.
pub fn compare_all(jobs: &[Job], rounds: usize) -> Result<Vec<Measured>> {
    let peaks = jobs.iter().map(Job::peak_megabytes).collect::<Result<Vec<_>>>()?;
    let mut seconds = vec![Vec::new(); jobs.len()];
    for _ in 0..rounds {
        for (job, seconds) in jobs.iter().zip(&mut seconds) {
            seconds.push(job.run(&[])?);
        }
    }
    let measured = seconds.into_iter().zip(peaks);
    Ok(measured.map(|(seconds, peak)| Measured::median(seconds, Some(peak))).collect())
}

pub fn compare<const N: usize>(jobs: [Job; N], rounds: usize) -> Result<[Measured; N]> {
    let measured = compare_all(&jobs, rounds)?;
    Ok(std::array::from_fn(|index| measured[index]))
}
