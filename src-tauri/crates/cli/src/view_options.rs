//! A flag for each option that the views declare.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use probe_api::views::options::{self, OptionKind, OptionSpec};
use probe_api::{Options, UsageError, views};

pub type FigureOptions = ViewOptions<true, true>;
/// A report draws every value of every choice.
pub type ReportOptions = ViewOptions<false, true>;
pub type TableOptions = ViewOptions<false, false>;

pub struct ViewOptions<const CHOICES: bool, const SWITCHES: bool>(pub Options);

impl<const CHOICES: bool, const SWITCHES: bool> ViewOptions<CHOICES, SWITCHES> {
    fn specs() -> impl Iterator<Item = &'static OptionSpec> {
        options::ALL.into_iter().filter(|spec| match spec.kind {
            OptionKind::Switch => SWITCHES,
            OptionKind::Choice { .. } => CHOICES || spec.changes_tables && !SWITCHES,
            _ => true,
        })
    }

    /// An option that none of the figures or tables takes would be ignored unnoticed.
    pub fn check_applies_to(&self, names: &[String]) -> Result<(), UsageError> {
        let taken = names.iter().map(|name| views::options_of(name, CHOICES)).collect::<Result<Vec<_>, _>>()?.concat();
        match self.0.keys().find(|given| taken.iter().all(|spec| spec.name != *given)) {
            Some(given) => Err(UsageError(format!("--{given} does not apply to {}", names.join(" or ")))),
            None => Ok(()),
        }
    }
}

impl<const CHOICES: bool, const SWITCHES: bool> Args for ViewOptions<CHOICES, SWITCHES> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::specs().map(|spec| {
            let default = if spec.default.is_empty() || spec.kind == OptionKind::Switch {
                String::new()
            } else {
                format!(" [default: {}]", spec.default)
            };
            let flag = Arg::new(spec.name)
                .long(spec.name)
                .help(format!("{}{default}", spec.help))
                .help_heading("Options of single views");
            match spec.kind {
                OptionKind::Choice { values } => {
                    flag.value_name("VALUE").value_parser(PossibleValuesParser::new(values.iter().map(|value| value.0)))
                }
                OptionKind::Switch => flag.action(ArgAction::Set).num_args(0).default_missing_value("on"),
                OptionKind::Config => flag.value_name("CONFIG"),
                OptionKind::Number { .. } => flag.value_name("NUMBER"),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const CHOICES: bool, const SWITCHES: bool> FromArgMatches for ViewOptions<CHOICES, SWITCHES> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(
            Self::specs()
                .filter_map(|spec| Some((spec.name.to_owned(), matches.get_one::<String>(spec.name)?.clone())))
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
