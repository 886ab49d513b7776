//! An evaluation's file: safetensors, with PyTorch's names and layout.
//!
//! Those of `patterns` are its module's, and `folded.amazon` and `folded.board`: the first two layers
//! as they read raw counts. In `counts`, a network's tensors start with `normal.` or `misere.`, then
//! `between_turns.` or `arrow.`. They are `input`, `hidden.0`, ..., `output` and `linear`.

use super::BadEvaluation;
use super::perceptron::{Affine, Perceptron};
use safetensors::{Dtype, SafeTensors};
use serde_json::Value;

/// Version 1 names no architecture, and has `counts`.
pub const FILE_VERSION: u64 = 2;
/// Changes whenever a feature changes its meaning.
pub const FEATURES_VERSION: u64 = 1;

/// No learned weight comes near this.
const LARGEST_WEIGHT: f32 = 1e6;

pub(super) fn bad<T>(why: impl ToString) -> Result<T, BadEvaluation> {
    Err(BadEvaluation(why.to_string()))
}

/// What every model of ours says of itself.
fn about(bytes: &[u8]) -> Result<Value, BadEvaluation> {
    let (_, header) = SafeTensors::read_metadata(bytes)
        .or_else(|why| bad(format!("it is damaged, or is not a safetensors file ({why})")))?;
    let text = header.metadata().as_ref().and_then(|entries| entries.get("amazons"));
    text.and_then(|text| serde_json::from_str(text).ok()).map_or(bad("it is not from amazons"), Ok)
}

pub fn is_evaluation(bytes: &[u8]) -> bool {
    about(bytes).is_ok_and(|about| about["kind"] == "evaluation")
}

pub(super) struct File<'a>(SafeTensors<'a>, Value);

impl<'a> File<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, BadEvaluation> {
        let about = about(bytes)?;
        if about["kind"] != "evaluation" {
            bad("it is a Network checkpoint, which agents.Neural plays, and not an evaluation")
        } else if !about["version"].as_u64().is_some_and(|n| (1..=FILE_VERSION).contains(&n)) {
            let found = about["version"].as_u64().unwrap_or(0);
            bad(format!(
                "it has format version {found}, and this release reads up to {FILE_VERSION}: upgrade amazons"
            ))
        } else if about["features"] != FEATURES_VERSION {
            let found = about["features"].as_u64().unwrap_or(0);
            bad(format!(
                "it is for features of version {found}, and this release has {FEATURES_VERSION}: upgrade amazons"
            ))
        } else {
            SafeTensors::deserialize(bytes).map(|tensors| Self(tensors, about)).or_else(bad)
        }
    }

    pub fn architecture(&self) -> &str {
        self.1["architecture"].as_str().unwrap_or("counts")
    }

    /// By how much the engine's scores are sharper than its values, if the file says.
    pub fn sharpness(&self) -> Result<Option<f32>, BadEvaluation> {
        match self.1.get("sharpness").map(Value::as_f64) {
            None => Ok(None),
            Some(Some(sharpness @ 0.1..10.0)) => Ok(Some(sharpness as f32)),
            Some(_) => bad("its sharpness must be a number from 0.1 to 10"),
        }
    }

    /// The network whose tensors start with `prefix`, if there is one.
    pub fn network(
        &self,
        prefix: &str,
        features: usize,
    ) -> Result<Option<Perceptron>, BadEvaluation> {
        let has = |name: &str| self.0.tensor(&format!("{prefix}.{name}.weight")).is_ok();
        let affine =
            |name: &str, outputs, inputs| self.affine(&format!("{prefix}.{name}"), outputs, inputs);
        if !has("linear") {
            return Ok(None);
        }
        // The inputs' normalisation is folded into the layers that read them.
        let input = affine("input", Some(features), features)?;
        let mut hidden = vec![affine("hidden.0", None, features)?.after(&input)];
        let mut width = hidden[0].rows.len();
        for name in (1..).map(|depth| format!("hidden.{depth}")).take_while(|name| has(name)) {
            hidden.push(affine(&name, None, width)?);
            width = hidden[hidden.len() - 1].rows.len();
        }
        let linear = affine("linear", Some(1), features)?.after(&input);
        Ok(Some(Perceptron::new(&hidden, affine("output", Some(1), width)?, linear)))
    }

    pub fn is_misere(&self) -> bool {
        self.1["misere"] == true
    }

    /// Row after row.
    pub fn matrix(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f32>, BadEvaluation> {
        match self.numbers(name)? {
            (found, numbers) if found == shape => Ok(numbers),
            (found, _) => bad(format!("{name} has the shape {found:?}, and not {shape:?}")),
        }
    }

    pub fn affine(
        &self,
        name: &str,
        outputs: Option<usize>,
        inputs: usize,
    ) -> Result<Affine, BadEvaluation> {
        let (shape, weights) = self.numbers(&format!("{name}.weight"))?;
        let (_, biases) = self.numbers(&format!("{name}.bias"))?;
        if shape != [biases.len(), inputs] || biases.len() != outputs.unwrap_or(biases.len().max(1))
        {
            return bad(format!(
                "{name} has the shape {shape:?}, which does not fit the other layers"
            ));
        }
        Ok(Affine { rows: weights.chunks(inputs).map(<[f32]>::to_vec).collect(), biases })
    }

    fn numbers(&self, name: &str) -> Result<(Vec<usize>, Vec<f32>), BadEvaluation> {
        let Some(tensor) = self.0.tensor(name).ok().filter(|tensor| tensor.dtype() == Dtype::F32)
        else {
            return bad(format!("it has no float32 tensor {name}"));
        };
        let numbers: Vec<_> =
            tensor.data().as_chunks().0.iter().map(|&n| f32::from_le_bytes(n)).collect();
        match numbers.iter().find(|number| !(-LARGEST_WEIGHT..=LARGEST_WEIGHT).contains(*number)) {
            Some(number) => bad(format!("{name} holds {number:e}: has the training diverged?")),
            None => Ok((tensor.shape().to_vec(), numbers)),
        }
    }
}
