//! What the command line asks of a real llc.

use crate::cli::CompileArgs;
use crate::problem::Problem;
use crate::producer::{Input, LlvmRequest};

impl CompileArgs {
    pub(super) fn llvm_request(&self, input: &Input) -> Result<LlvmRequest, Problem> {
        let llc = &self.llc;
        // A command is about a real backend, unless the user names a target of ours.
        let program = match (input, &llc.llc, &self.target) {
            (Input::Build(build), None, None) => Some(build.llc()?),
            (_, given, _) => given.clone(),
        };
        let mut options = match (&program, llc.first_for_llc()) {
            (Some(_), _) => self.shared_options()?,
            (None, Some(option)) => return Err(Problem::new(format!("{option} needs --llc"))),
            (None, None) => Vec::new(),
        };
        options.extend_from_slice(&llc.options);
        Ok(LlvmRequest {
            program,
            options,
            run_line: llc.run.unwrap_or_default(),
            forces_selection_dag: llc.selection_dag,
            timeout: llc.timeout,
            isel_table: llc.isel_table.clone(),
        })
    }

    /// The options that llc has too, in its spelling, so that they may stand before the `--`.
    fn shared_options(&self) -> Result<Vec<String>, Problem> {
        if self
            .target
            .as_ref()
            .is_some_and(|target| target.ends_with(".td"))
        {
            let problem = Problem::new("llc cannot read a target's description at run time");
            return Err(problem.with_help("leave out --llc, or give --target a triple"));
        }
        let features = Some(self.mattr.join(",")).filter(|features| !features.is_empty());
        let options = [
            ("-mtriple=", self.target.clone().or(self.mtriple.clone())),
            ("-march=", self.march.clone()),
            ("-mattr=", features),
            ("-O", self.level.map(|level| level.to_string())),
        ];
        let given = options
            .into_iter()
            .filter_map(|(name, value)| Some(name.to_owned() + &value?));
        Ok(given.collect())
    }
}
