//! Cuts of resident meshes, which go on while the caller does something else.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use foldhash::HashMap;

use super::band::{Band, Home, Source};
use super::finish::Closed;
use super::gpu_mesh::Store;
use super::outcome::Outcome;
use super::passes;
use super::pose::posed_store;
use super::stopwatch::Stopwatch;
use super::task::{Plan, Task};
use super::{ClipError, Clipped, Clipper, Cut, GpuMesh, Options};
use crate::gpu::{Commands, poll_once};
use crate::parallel;

/// One for each cut, in order.
type Results = Result<Vec<Clipped<GpuMesh>>, ClipError>;

/// Waits for the GPU, then runs the CPU stage.
type Closing = dyn Future<Output = Result<Closed, ClipError>> + Send;

/// Cuts in flight. Collect them with [`try_finish`](Self::try_finish), [`wait`](Self::wait) or `.await`, or drop them.
///
/// ```
/// # use meshclip::{Clipper, Cut, Mesh, Options, Plane, Region};
/// let clipper = Clipper::new()?;
/// let ring = clipper.upload(&Mesh::ring(10_000))?;
/// let region = Region::from(Plane::new([0.0, 0.0, 1.0], 0.0));
/// let mut job = clipper.start(&[Cut::new(&ring, &region)], &Options::default())?;
/// let results = loop {
///     match job.try_finish()? {
///         Some(results) => break results,
///         None => { /* draw another frame */ }
///     }
/// };
/// assert!(clipper.read(results[0].inside.as_ref().unwrap())?.is_closed());
/// # Ok::<(), meshclip::ClipError>(())
/// ```
#[must_use = "dropping a job abandons its cuts"]
pub struct Job(RecordedJob);

/// Cuts whose first step is in the host's encoder. They make progress once the host submits that.
#[must_use = "dropping a job abandons its cuts"]
pub struct RecordedJob {
    clipper: Clipper,
    /// `None` once it has finished.
    closing: Option<Pin<Box<Closing>>>,
}

impl Clipper {
    /// Submits any number of cuts, and returns at once.
    ///
    /// A job takes two submissions however many cuts it has, and one more if their rims outgrow the last job's.
    pub fn start(&self, cuts: &[Cut<GpuMesh>], options: &Options) -> Result<Job, ClipError> {
        self.gpu.submit(|commands| self.launch(commands, cuts, options, Arc::default())).map(Job)
    }

    /// Like [`Self::start`], but records into the host's encoder.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        cuts: &[Cut<GpuMesh>],
        options: &Options,
    ) -> Result<RecordedJob, ClipError> {
        self.gpu.record(encoder, |commands| self.launch(commands, cuts, options, Arc::default()))
    }

    /// Makes the cuts once, and says where the time went. CPU stages are summed over the cores. Kernels have their
    /// own entries, which are part of `"wait"`, if the device has [`wgpu::Features::TIMESTAMP_QUERY`].
    pub fn profile(
        &self,
        cuts: &[Cut<GpuMesh>],
        options: &Options,
    ) -> Result<Vec<(&'static str, Duration)>, ClipError> {
        let watch = Arc::new(Stopwatch::on());
        let (job, passes) = self.gpu.submit(|commands| {
            commands.start_timer();
            Ok::<_, ClipError>((self.launch(commands, cuts, options, watch.clone())?, commands.stop_timer()?))
        })?;
        watch.time("wait", || self.gpu.poll(true))?;
        if let Some(passes) = passes {
            self.gpu.block_on(passes.arrived())?.into_iter().for_each(|(kernel, time)| watch.add(kernel, time));
        }
        let closed = self.gpu.block_on(job.closing.ok_or(ClipError::AlreadyFinished)?)?;
        let _parts = watch.time("upload", || self.gpu.submit(|commands| closed.finish(commands)))?;
        watch.time("assemble", || self.gpu.poll(true))?;
        Ok(watch.stages())
    }

    fn launch(
        &self,
        commands: &mut Commands,
        cuts: &[Cut<GpuMesh>],
        options: &Options,
        watch: Arc<Stopwatch>,
    ) -> Result<RecordedJob, ClipError> {
        options.validate()?;
        cuts.iter().try_for_each(|cut| cut.mesh.check_owner(self))?;
        let grain = self.grain();
        let subject = |cut: usize| (&cuts[cut].mesh.0.shape, cuts[cut].pose.is_none().then_some(grain));
        let Plan { results, mut tasks } =
            watch.time("cull", || Plan::new(cuts, options, subject, |cut| cuts[cut].mesh.clone()))?;

        let launched = watch.time("record", || {
            let (mut band, mut stores) = (Band::new(self.gpu.limits), HashMap::<usize, Store>::default());
            for (index, task) in tasks.iter_mut().enumerate().filter(|(_, task)| !task.culled.band.is_empty()) {
                let mesh = &*cuts[task.cut].mesh.0;
                let posed = task.pose.as_ref().map(|pose| posed_store(commands, mesh, pose)).transpose()?;
                let (store, base_vertex) =
                    posed.as_ref().map_or((&mesh.store, mesh.vertices.start), |posed| (posed, 0));
                let key = store.vertices.identity();
                stores.entry(key).or_insert_with(|| store.clone());
                band.add(index, task, Source::Store { store: key, first_triangle: mesh.first_triangle, base_vertex });
            }
            let launch = |portion: super::band::Portion| {
                let Home::Store { store, .. } = portion.home else { unreachable!("every task here has a store") };
                let expected = self.expected_records(&portion);
                Ok(passes::launch(commands, portion, stores[&store].clone(), options.keep.parts(), expected)?)
            };
            band.portions.into_iter().map(launch).collect::<Result<Vec<_>, ClipError>>()
        })?;

        let sources: Vec<GpuMesh> = tasks.iter().map(|task| cuts[task.cut].mesh.clone()).collect();
        let (clipper, options) = (self.clone(), options.clone());
        let closing = async move {
            let landed = passes::land(&clipper.gpu, launched).await?;
            clipper.remember_records(&landed);
            let is_large = landed.iter().map(passes::Landed::record_count).sum::<usize>() > 1000;
            let close = |(task, source): (Task, GpuMesh)| {
                Outcome::new(&task, source.subject(), &landed, &options, &watch).map(|outcome| (source, outcome))
            };
            let outcomes = parallel::map_if(is_large, tasks.into_iter().zip(sources), close);
            Ok(Closed {
                results,
                outcomes: outcomes.into_iter().collect::<Result<_, _>>()?,
                landed,
                keep: options.keep,
            })
        };
        Ok(RecordedJob { clipper: self.clone(), closing: Some(Box::pin(closing)) })
    }
}

impl RecordedJob {
    /// Never waits for the GPU. If its first step is done, runs the CPU stage and records the second step into
    /// `encoder`, where the results can be drawn from then on. To cut one again, record that there too, or submit
    /// the encoder first: until then its buffers hold leftovers.
    pub fn try_finish(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Option<Vec<Clipped<GpuMesh>>>, ClipError> {
        let closed = self.advance(poll_once)?;
        closed.map(|closed| self.clipper.gpu.record(encoder, |commands| closed.finish(commands))).transpose()
    }

    fn advance(
        &mut self,
        poll: impl FnOnce(Pin<&mut Closing>) -> Option<Result<Closed, ClipError>>,
    ) -> Result<Option<Closed>, ClipError> {
        let closing = self.closing.as_mut().ok_or(ClipError::AlreadyFinished)?;
        self.clipper.gpu.poll(false)?;
        poll(closing.as_mut()).inspect(|_| self.closing = None).transpose()
    }

    fn submit(&self, closed: Closed) -> Results {
        self.clipper.gpu.submit(|commands| closed.finish(commands))
    }
}

impl Job {
    /// Never waits for the GPU. If its first step is done, runs the CPU stage and submits the second, so that any
    /// later submission can draw the results.
    pub fn try_finish(&mut self) -> Result<Option<Vec<Clipped<GpuMesh>>>, ClipError> {
        self.0.advance(poll_once)?.map(|closed| self.0.submit(closed)).transpose()
    }

    /// Blocks until [`Self::try_finish`] would succeed.
    pub fn wait(mut self) -> Result<Vec<Clipped<GpuMesh>>, ClipError> {
        let closing = self.0.closing.take().ok_or(ClipError::AlreadyFinished)?;
        self.0.submit(self.0.clipper.gpu.block_on(closing)?)
    }
}

impl Future for Job {
    type Output = Results;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Results> {
        let closed = self.0.advance(|closing| match closing.poll(context) {
            Poll::Ready(closed) => Some(closed),
            Poll::Pending => None,
        })?;
        let Some(closed) = closed else {
            self.0.clipper.gpu.wake_when_idle(context.waker());
            return Poll::Pending;
        };
        Poll::Ready(self.0.submit(closed))
    }
}

impl std::fmt::Debug for RecordedJob {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("RecordedJob").field("is_finished", &self.closing.is_none()).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Job").field(&self.0).finish()
    }
}
