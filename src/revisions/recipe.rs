//! How CPython is configured and made, and all outside its source that decides what comes of that.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{digest, git};

/// The level with the shortest wait for a build and a run together. Counts are the same at every level.
const OPTIMIZATION: &str = "-Og";

/// The variables that `configure`, the compiler or the linker read.
const VARIABLES: &str = "AR BASECFLAGS CC CONFIG_SITE CPATH CPP CXX C_INCLUDE_PATH LD_LIBRARY_PATH LIBRARY_PATH LINKCC \
    MACHDEP MACOSX_DEPLOYMENT_TARGET OPT PKG_CONFIG PKG_CONFIG_LIBDIR PKG_CONFIG_PATH PROFILE_TASK SDKROOT";
const VARIABLE_ENDINGS: [&str; 5] = ["CFLAGS", "CPPFLAGS", "LDFLAGS", "LIBS", "FLAGS_NODIST"];

/// Installing a library's headers lets `configure` find a module that it had to leave out.
const HEADER_FOLDERS: [&str; 3] = ["/usr/include", "/usr/local/include", "/opt/homebrew/include"];

/// Prints the version and a checksum of each compiler that is given as a command line.
const IDENTIFY_COMPILERS: &str = r#"for cc; do $cc --version; cksum < "$(command -v "${cc%% *}")"; done"#;

pub struct Recipe {
    arguments: Vec<String>,
    /// Variables of `configure`, from the environment and then from the arguments.
    variables: Vec<(String, String)>,
    jobs: usize,
    /// Equal for two recipes that make the same of one source.
    pub key: String,
}

impl Recipe {
    pub fn new(arguments: Vec<String>, jobs: usize) -> Self {
        let inherited =
            std::env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
        let inherited: BTreeSet<_> = inherited.filter(|(name, _)| is_build_variable(name)).collect();
        let given = arguments.iter().filter_map(|argument| argument.split_once('='));
        let variables = inherited.into_iter().chain(given.map(|(name, value)| (name.into(), value.into()))).collect();
        let mut recipe = Self { arguments, variables, jobs, key: String::new() };
        recipe.key =
            digest((&recipe.arguments, &recipe.variables, recipe.make_variables(), recipe.compilers(), headers()));
        recipe
    }

    pub fn configure(&self, tree: &Path) -> Command {
        let mut configure = command("sh", tree);
        configure.args(["./configure", "--enable-pystats"]).args(&self.arguments);
        configure
    }

    pub fn make(&self, tree: &Path) -> Command {
        let mut make = command("make", tree);
        make.arg(format!("-j{}", self.jobs)).args(self.make_variables());
        make
    }

    fn make_variables(&self) -> Vec<String> {
        let is_level = |flag: &str| flag.starts_with("-O");
        let user_chose = self.variables.iter().any(|(_, value)| value.split_whitespace().any(is_level))
            || self.has("--enable-optimizations");
        let level = if user_chose { "" } else { OPTIMIZATION };
        // -MMD lists the files that each object was made from.
        let mut variables = vec![format!("EXTRA_CFLAGS={level} -g0 -MMD")];
        if self.has("--enable-shared") {
            // Otherwise the interpreter would start with the system's libpython, or not at all.
            variables.push("LDFLAGS_NODIST=-Wl,-rpath,'$(CURDIR)'".to_owned());
        }
        variables
    }

    fn has(&self, option: &str) -> bool {
        self.arguments.iter().any(|argument| argument.strip_suffix("=yes").unwrap_or(argument) == option)
    }

    fn compilers(&self) -> Vec<u8> {
        let chosen = self.variables.iter().rev().find(|(name, _)| name == "CC");
        let compilers = chosen.map_or(vec!["gcc", "cc"], |(_, compiler)| vec![compiler]);
        let mut identify = Command::new("sh");
        identify.args(["-c", IDENTIFY_COMPILERS, "sh"]).args(compilers).env("LC_ALL", "C").stdin(Stdio::null());
        // Without a compiler, `configure` says what is wrong.
        identify.output().map(|output| output.stdout).unwrap_or_default()
    }
}

fn is_build_variable(name: &str) -> bool {
    VARIABLES.split(' ').any(|known| known == name)
        || VARIABLE_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.starts_with("ac_cv_")
        || name.starts_with("py_cv_")
}

fn headers() -> BTreeSet<std::path::PathBuf> {
    let entries = HEADER_FOLDERS.iter().flat_map(std::fs::read_dir).flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

fn command(program: &str, tree: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(tree).env("PWD", tree);
    // A make that called us must not pass its options on, and the build's own Python must not count.
    let unwanted = ["MAKEFLAGS", "GNUMAKEFLAGS", "MAKEFILES", "PYTHONSTATS", "PYTHONHOME", "PYTHONPATH"];
    for name in unwanted.into_iter().chain(git::REDIRECTING) {
        command.env_remove(name);
    }
    command
}
