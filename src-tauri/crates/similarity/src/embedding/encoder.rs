//! Running the model.
//!
//! A batch holds only texts with the same number of tokens, and runs on one thread. So no work is spent on padding,
//! no core waits for another, and a text's vector is the same to the bit whatever is computed beside it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use probe_model::Job;
use rayon::prelude::*;
use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use tokenizers::{Tokenizer, TruncationParams};

use super::{DIMENSIONS, Key, Vector};

/// Where sentence-transformers cuts a text for this model. `tokenizer.json` itself says 128.
const LONGEST_TEXT: usize = 256;
/// Enough to make reading the weights worth while, and few enough for the activations to stay in the CPU's cache.
const TOKENS_IN_BATCH: usize = 384;
/// Texts are tokenized this many at a time, so that progress and cancellation do not wait for all of them.
const TEXTS_IN_ROUND: usize = 8192;
/// The most work that a killed process loses.
const DELIVERY_INTERVAL: Duration = Duration::from_millis(500);

type Tokenized = (Key, Vec<u32>);
type Finished = Vec<(Key, Box<Vector>)>;

pub(super) struct Encoder {
    tokenizer: Tokenizer,
    network: Model,
    output: NodeId,
}

impl Encoder {
    pub fn new(tokenizer: &[u8], network: Vec<u8>) -> Result<Self, String> {
        let load_tokenizer = || -> tokenizers::Result<Tokenizer> {
            let mut tokenizer = Tokenizer::from_bytes(tokenizer)?;
            let truncation = TruncationParams { max_length: LONGEST_TEXT, ..TruncationParams::default() };
            tokenizer.with_padding(None).with_truncation(Some(truncation))?;
            Ok(tokenizer)
        };
        let (network, tokenizer) =
            rayon::join(|| ModelOptions::with_all_ops().prepack_weights(true).load(network), load_tokenizer);
        let tokenizer = tokenizer.map_err(|error| format!("tokenizer.json is not a tokenizer: {error}"))?;
        let network = network.map_err(|error| format!("model.onnx is not an ONNX model: {error}"))?;
        let output = *network.output_ids().first().ok_or("model.onnx has no output")?;
        Ok(Self { tokenizer, network, output })
    }

    /// Hands over the vectors as they are finished, and stops early if the job is cancelled.
    pub fn encode(&self, texts: &[(Key, String)], job: &Job, mut deliver: impl FnMut(Finished)) -> Result<(), String> {
        for texts in texts.chunks(TEXTS_IN_ROUND).take_while(|_| !job.is_cancelled()) {
            let tokenize = |(key, text): &(Key, String)| match self.tokenizer.encode_fast(text.as_str(), true) {
                Ok(encoding) if encoding.is_empty() => Err("the tokenizer gives no tokens for a text".to_owned()),
                Ok(encoding) => Ok((*key, encoding.get_ids().to_vec())),
                Err(error) => Err(format!("the tokenizer failed: {error}")),
            };
            let mut texts: Vec<Tokenized> = texts.par_iter().map(tokenize).collect::<Result<_, _>>()?;
            texts.sort_by_key(|(_, tokens)| tokens.len());
            let equally_long = texts.chunk_by(|one, other| one.1.len() == other.1.len());
            let batches = equally_long.flat_map(|texts| texts.chunks(TOKENS_IN_BATCH.div_ceil(texts[0].1.len())));
            self.run_all(&batches.collect::<Vec<_>>(), job, &mut deliver)?;
        }
        Ok(())
    }

    fn run_all(&self, batches: &[&[Tokenized]], job: &Job, deliver: &mut impl FnMut(Finished)) -> Result<(), String> {
        let next = &AtomicUsize::new(0);
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            for sender in vec![sender; rayon::current_num_threads().min(batches.len())] {
                scope.spawn(move || {
                    let pool = Arc::new(ThreadPool::with_num_threads(1));
                    while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
                        let result = self.run(batch, &pool);
                        let goes_on = result.is_ok() && job.advance(batch.len());
                        if sender.send(result).is_err() || !goes_on {
                            next.store(batches.len(), Relaxed);
                        }
                    }
                });
            }
            let (mut finished, mut delivered, mut outcome) = (Vec::new(), Instant::now(), Ok(()));
            for result in results {
                outcome = outcome.and(result.map(|vectors| finished.extend(vectors)));
                if delivered.elapsed() >= DELIVERY_INTERVAL {
                    deliver(std::mem::take(&mut finished));
                    delivered = Instant::now();
                }
            }
            deliver(finished);
            outcome
        })
    }

    fn run(&self, batch: &[Tokenized], pool: &Arc<ThreadPool>) -> Result<Finished, String> {
        let shape @ [texts, tokens] = [batch.len(), batch[0].1.len()];
        let inputs = [
            ("input_ids", NdTensor::from_fn(shape, |[text, token]| batch[text].1[token] as i32)),
            ("attention_mask", NdTensor::full(shape, 1)),
            ("token_type_ids", NdTensor::zeros(shape)),
        ];
        let inputs = inputs.into_iter().filter_map(|(name, input)| Some((self.network.find_node(name)?, input.into())));
        let options = RunOptions::default().with_thread_pool(Some(pool.clone()));
        let [output] = (self.network.run_n(inputs.collect(), [self.output], Some(options)))
            .map_err(|error| format!("model.onnx does not run: {error}"))?;
        let states = NdTensor::<f32, 3>::try_from(output).ok();
        let states = (states.filter(|states| states.shape() == [texts, tokens, DIMENSIONS]))
            .ok_or_else(|| format!("model.onnx does not give {DIMENSIONS} numbers for each token"))?
            .into_data();
        let states = states.as_chunks::<DIMENSIONS>().0.chunks(tokens);
        batch.iter().zip(states).map(|((key, _), states)| Ok((*key, pooled(states)?))).collect()
    }
}

/// The mean over the tokens, scaled to length 1.
fn pooled(states: &[Vector]) -> Result<Box<Vector>, String> {
    let mut sums = [0.0; DIMENSIONS];
    for state in states {
        sums.iter_mut().zip(state).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let length = sums.iter().map(|sum| sum * sum).sum::<f64>().sqrt();
    if !length.is_normal() {
        return Err("model.onnx gives a vector that is zero or not finite".to_owned());
    }
    Ok(Box::new(sums.map(|sum| (sum / length) as f32)))
}
