//! Finds and stops whatever a benchmark has started, as far as each system allows.

pub use family::Family;
pub use group::Group;

#[cfg(unix)]
mod group {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, test_kill_process_group, waitpgid};

    /// A process and its descendants. Dropping it kills those that are left.
    pub struct Group {
        pub leader: Child,
    }

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<Self> {
            Ok(Self { leader: command.process_group(0).spawn()? })
        }

        /// To be asked once the leader has been waited for.
        pub fn is_empty(&self) -> bool {
            let group = Pid::from_child(&self.leader);
            // Members that have ended still count until they are reaped.
            while let Ok(Some(_)) = waitpgid(group, WaitOptions::NOHANG) {}
            test_kill_process_group(group).is_err()
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            // SIGKILL, because an interpreter that ends in good order writes a dump. These fail if nothing is left.
            let group = Pid::from_child(&self.leader);
            let _ = kill_process_group(group, Signal::KILL);
            let _ = self.leader.wait();
            while waitpgid(group, WaitOptions::empty()).is_ok() {}
        }
    }
}

#[cfg(not(unix))]
mod group {
    use std::io;
    use std::process::{Child, Command};

    /// A process and its descendants. Dropping it kills them, if the process still runs.
    pub struct Group {
        pub leader: Child,
    }

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<Self> {
            Ok(Self { leader: command.spawn()? })
        }

        /// Descendants cannot be found once the leader has ended.
        pub fn is_empty(&self) -> bool {
            true
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            if let Ok(None) = self.leader.try_wait() {
                let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &self.leader.id().to_string()]).output();
                let _ = self.leader.wait();
            }
        }
    }
}

#[cfg(target_os = "linux")]
mod family {
    use std::io::{self, PipeReader, Read};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, ExitStatus};
    use std::time::{Duration, Instant};

    use rustix::process::{Pid, Signal, kill_process};

    use super::Group;

    /// Not every descendant can be killed: one may run as another user.
    const KILL_WITHIN: Duration = Duration::from_secs(10);

    /// A process and its descendants, also those that leave its group as a daemon does. Dropping it kills them.
    ///
    /// The group's leader is a reaper: a process of ours that adopts the orphans, and ends when the last has.
    pub struct Family {
        group: Group,
        first_status: PipeReader,
    }

    impl Family {
        pub fn spawn(mut command: Command) -> io::Result<Self> {
            let (first_status, writer) = io::pipe()?;
            crate::collect::unix::run_below_reaper(&mut command, writer);
            Ok(Self { group: Group::spawn(&mut command)?, first_status })
        }

        /// How the command's own process ended, once it has.
        pub fn first_status(&mut self) -> io::Result<Option<ExitStatus>> {
            // Asked first, because a reaper that has ended has written all that it will.
            let reaper_status = self.group.leader.try_wait()?;
            if rustix::io::ioctl_fionread(&self.first_status)? == 0 {
                return Ok(reaper_status);
            }
            let mut status = [0; 4];
            self.first_status.read_exact(&mut status)?;
            Ok(Some(ExitStatus::from_raw(i32::from_ne_bytes(status))))
        }

        pub fn has_ended(&mut self) -> bool {
            !matches!(self.group.leader.try_wait(), Ok(None)) && self.group.is_empty()
        }

        /// Does nothing unless the process is of this family: an id may have been reused, or be another namespace's.
        pub fn terminate(&self, id: i32, by_force: bool) {
            let parent = |id: &i32| {
                let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
                status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
            };
            let mut ancestors = std::iter::successors(parent(&id), parent);
            if ancestors.any(|ancestor| ancestor.cast_unsigned() == self.group.leader.id())
                && let Some(process) = Pid::from_raw(id)
            {
                let _ = kill_process(process, if by_force { Signal::KILL } else { Signal::TERM });
            }
        }
    }

    impl Drop for Family {
        fn drop(&mut self) {
            let list = format!("/proc/{0}/task/{0}/children", self.group.leader.id());
            let started = Instant::now();
            // Each child that ends hands the reaper its own children.
            while matches!(self.group.leader.try_wait(), Ok(None)) && started.elapsed() < KILL_WITHIN {
                let Ok(children) = std::fs::read_to_string(&list) else { break };
                for child in children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)) {
                    let _ = kill_process(child, Signal::KILL);
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod family {
    use std::io;
    use std::process::{Command, ExitStatus};

    /// Only Linux can find descendants that left their group.
    pub struct Family(super::Group);

    impl Family {
        pub fn spawn(mut command: Command) -> io::Result<Self> {
            super::Group::spawn(&mut command).map(Self)
        }

        pub fn first_status(&mut self) -> io::Result<Option<ExitStatus>> {
            self.0.leader.try_wait()
        }

        pub fn has_ended(&mut self) -> bool {
            self.0.is_empty()
        }

        #[cfg(unix)]
        pub fn terminate(&self, id: i32, by_force: bool) {
            use rustix::process::{Pid, Signal, getpgid, kill_process};

            let is_member = |process: &Pid| getpgid(Some(*process)) == Ok(Pid::from_child(&self.0.leader));
            if let Some(process) = Pid::from_raw(id.max(0)).filter(is_member) {
                let _ = kill_process(process, if by_force { Signal::KILL } else { Signal::TERM });
            }
        }

        #[cfg(not(unix))]
        pub fn terminate(&self, _id: i32, _by_force: bool) {}
    }
}
