//! The controller's loop: listen, plan and publish, through any number of lost connections.

use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use fogcut_formats::answers::WatchEvent;
use fogcut_formats::brokers::BrokerSettings;
use fogcut_solver::{Plan, Problem};
use fogcut_words::some_of;

use crate::connection::{Connection, Endpoint, News};
use crate::election::Election;
use crate::protocol::{CONTROLLERS, SETTINGS, Settings};
use crate::{Controller, Message, MetricsServer, Policy, Prometheus};

/// The loop wakes at least this often, for heartbeats, metrics and Ctrl-C.
const TICK: Duration = Duration::from_millis(100);
const RETRY: Duration = Duration::from_secs(1);
/// A site's plan may wait to be sent more than once.
const QUEUED_FOR_EACH_SITE: usize = 3;
const QUEUED_BESIDES: usize = 100;
/// How long a given plan is waited for, in intervals.
const INTERVALS_TO_SET: u32 = 3;
/// How long the last plans get to reach the broker.
const FAREWELL: Duration = Duration::from_secs(2);

/// What the loop is for.
pub enum Task<'a> {
    /// To follow the load, for so many rounds or for ever.
    Follow(Option<u64>),
    /// To put the fleet on this plan, and end.
    Set(&'a Plan),
}

/// A controller, and all that it talks to.
pub struct Watch<'a> {
    /// The problem that the fleet was deployed from.
    pub problem: Problem,
    /// How it decides.
    pub policy: Policy,
    /// What it does.
    pub task: Task<'a>,
    /// Where the broker is, and how to log in.
    pub settings: &'a BrokerSettings,
    /// Where the rates come from, in place of the flows' meters.
    pub prometheus: Option<Prometheus>,
    /// Where its figures are served.
    pub metrics: Option<MetricsServer>,
    /// Ends the loop.
    pub interrupt: &'a AtomicBool,
}

/// A connection, and this controller's part in the election on it.
struct Session {
    connection: Connection,
    election: Election,
    /// Whether it led when that was last looked at, once it knows.
    leads: Option<bool>,
}

struct Loop<'a> {
    watch: &'a Watch<'a>,
    log: &'a mut dyn FnMut(&WatchEvent),
    controller: Controller,
    endpoint: Endpoint,
    /// The last fault of the broker and of Prometheus. Each is logged once, and not at every try.
    broker_fault: Option<String>,
    query_fault: Option<String>,
    next_query: Instant,
    next_tick: Instant,
    /// When the task's plan was published.
    set_at: Option<Instant>,
}

impl Watch<'_> {
    /// Runs until the task is done or it is interrupted. The fleet keeps its cuts after that.
    pub fn run(&self, log: &mut dyn FnMut(&WatchEvent)) -> Result<()> {
        let now = Instant::now();
        let mut state = Loop {
            watch: self,
            log,
            controller: Controller::new(self.problem.clone(), self.policy.clone(), now)?,
            endpoint: Endpoint::new(self.settings)?,
            broker_fault: None,
            query_fault: None,
            next_query: now,
            next_tick: now,
            set_at: None,
        };
        while state.session()?.is_continue() && !self.interrupt.load(Relaxed) {
            std::thread::sleep(RETRY);
        }
        Ok(())
    }
}

impl Loop<'_> {
    /// Works until the connection ends, and says whether to make another.
    fn session(&mut self) -> Result<ControlFlow<()>> {
        let watch = self.watch;
        let id = format!("{:016x}", RandomState::new().hash_one(0));
        let election = Election::new(&id);
        let will = (!watch.policy.is_dry_run).then(|| election.withdrawal());
        let queued = QUEUED_FOR_EACH_SITE * watch.problem.sites().len() + QUEUED_BESIDES;
        let mut session = Session {
            connection: Connection::open(&self.endpoint, &id, will, queued),
            election,
            leads: None,
        };
        self.controller.restart_round(Instant::now());
        while !watch.interrupt.load(Relaxed) {
            let wake = self.next_round().min(self.next_tick);
            let patience = if session.leads == Some(true) {
                wake.saturating_duration_since(Instant::now())
            } else {
                TICK
            };
            match session.connection.next(patience) {
                Some(News::Message(message)) => self.hear(&mut session, &message),
                Some(News::Ended(cause)) => return self.lose(&cause).map(ControlFlow::Continue),
                Some(News::Refused(cause)) => bail!(
                    "the broker refused the controller: {cause}. It needs the settings and the password file of `deploy --live`"
                ),
                None => {}
            }
            if self.step(&mut session)?.is_break() {
                break;
            }
        }
        self.controller.log_confirmed();
        self.flush(&session);
        self.leave(&session);
        Ok(ControlFlow::Break(()))
    }

    fn hear(&mut self, session: &mut Session, message: &Message) {
        self.controller.metrics.is_connected = true;
        if message.topic.starts_with(CONTROLLERS) {
            session.election.hear(message, Instant::now());
        } else {
            self.controller.hear(message, self.watch.prometheus.is_none(), Instant::now());
        }
    }

    fn next_round(&self) -> Instant {
        match (&self.watch.task, &self.watch.prometheus) {
            (Task::Set(_), _) => self.next_tick,
            (Task::Follow(_), Some(_)) => self.next_query,
            (Task::Follow(_), None) => self.controller.next_round(),
        }
    }

    fn step(&mut self, session: &mut Session) -> Result<ControlFlow<()>> {
        let now = Instant::now();
        self.follow_election(session, now);
        let is_due = session.leads == Some(true) && now >= self.next_round();
        let is_done = match self.watch.task {
            Task::Set(plan) => {
                ensure!(session.leads != Some(false), "another controller leads the fleet; stop it first");
                is_due && self.set(plan, now)?
            }
            Task::Follow(rounds) => {
                if is_due {
                    self.round(now);
                }
                rounds.is_some_and(|rounds| self.controller.metrics.rounds >= rounds)
            }
        };
        self.flush(session);
        if now >= self.next_tick {
            self.next_tick = now + TICK;
            self.controller.log_confirmed();
            self.serve_metrics();
        }
        Ok(if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn follow_election(&mut self, session: &mut Session, now: Instant) {
        let policy = &self.watch.policy;
        if policy.is_dry_run {
            // It publishes nothing, so it can run beside the leader. It waits an interval for the fleet's state.
            if session.leads.replace(true).is_none() {
                self.next_query = now + policy.interval;
            }
            return;
        }
        session.election.heartbeat(now).into_iter().for_each(|message| session.connection.publish(message));
        let leads = session.election.leads(now);
        if leads.is_none() || leads == std::mem::replace(&mut session.leads, leads) {
            return;
        }
        self.broker_fault = None;
        self.controller.metrics.is_leader = leads == Some(true);
        self.controller.restart_round(now);
        if leads == Some(false) {
            self.controller.log("standby", "another controller leads, so this one stands by".into(), &[]);
            return;
        }
        self.controller.log("leading", "this controller leads the fleet".into(), &[]);
        if matches!(self.watch.task, Task::Follow(_)) {
            let settings = Settings { interval: policy.interval.as_secs_f64() };
            session.connection.publish(Message::new(SETTINGS.into(), &settings));
        }
    }

    fn round(&mut self, now: Instant) {
        if let Some(prometheus) = &self.watch.prometheus {
            self.next_query = now + self.watch.policy.interval;
            match prometheus.ask() {
                Ok(snapshot) => {
                    self.query_fault = None;
                    self.controller.hear_snapshot(snapshot, now);
                }
                Err(fault) => {
                    let fault = fault.to_string();
                    if self.query_fault.replace(fault.clone()).as_ref() != Some(&fault) {
                        self.controller.log("alarm", fault, &[]);
                    }
                }
            }
        }
        if let Err(fault) = self.controller.round(now) {
            self.controller.metrics.rounds += 1;
            self.controller.log(
                "alarm",
                format!("the fleet keeps its cuts, since planning failed: {fault}"),
                &[],
            );
        }
    }

    /// Publishes the plan, and then says whether the fleet has taken it.
    fn set(&mut self, plan: &Plan, now: Instant) -> Result<bool> {
        if self.set_at.is_none() {
            self.controller.impose(plan);
        }
        let waited = now - *self.set_at.get_or_insert(now);
        let behind = self.controller.behind(plan);
        let is_late = waited > INTERVALS_TO_SET * self.watch.policy.interval;
        ensure!(!is_late, "the plan has not taken effect at {}", some_of(&behind));
        let is_done = behind.is_empty() || self.watch.policy.is_dry_run;
        if is_done {
            self.controller.log_absent();
        }
        Ok(is_done)
    }

    fn flush(&mut self, session: &Session) {
        let output = self.controller.take_output();
        // A round may have taken longer than the lease.
        if !output.messages.is_empty() && session.election.leads(Instant::now()) == Some(true) {
            output.messages.into_iter().for_each(|message| session.connection.publish(message));
        }
        output.events.iter().for_each(|event| (self.log)(event));
    }

    fn serve_metrics(&self) {
        self.watch.metrics.iter().for_each(|server| server.set(self.controller.current_metrics()));
    }

    fn lose(&mut self, cause: &str) -> Result<()> {
        let text =
            format!("no connection to the broker at {}:{}: {cause}", self.endpoint.host, self.endpoint.port);
        ensure!(matches!(self.watch.task, Task::Follow(None)), "{text}");
        self.controller.metrics.is_connected = false;
        self.controller.metrics.is_leader = false;
        self.serve_metrics();
        if self.broker_fault.replace(text.clone()).as_ref() != Some(&text) {
            (self.log)(&WatchEvent::now("alarm", format!("{text}. The sites keep their cuts"), Vec::new()));
        }
        Ok(())
    }

    /// Withdraws its claim. Once that has come back, all that was published before it has reached the broker.
    fn leave(&self, session: &Session) {
        if self.watch.policy.is_dry_run {
            return;
        }
        let withdrawal = session.election.withdrawal();
        session.connection.publish(withdrawal.clone());
        let deadline = Instant::now() + FAREWELL;
        while let Some(News::Message(message)) =
            session.connection.next(deadline.saturating_duration_since(Instant::now()))
        {
            if (message.topic == withdrawal.topic && message.payload.is_empty()) || Instant::now() > deadline
            {
                break;
            }
        }
    }
}
