//! The few steps that need `unsafe`: preparing a child between `fork` and `exec`, and one signal's disposition.

#[cfg(target_os = "linux")]
use std::{os::unix::process::CommandExt, process::Command};

/// Runs `install`, which takes over SIGHUP, and ignores that signal again if `nohup` had asked for it.
pub fn respecting_nohup<T>(install: impl FnOnce() -> T) -> T {
    // SAFETY: ignoring a signal runs no code of ours.
    let ignore_hangups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let was_ignored = ignore_hangups() == libc::SIG_IGN;
    let installed = install();
    if was_ignored {
        ignore_hangups();
    }
    installed
}

/// Makes the command's process, and all that it starts, see `folder` at `mount_point`.
#[cfg(target_os = "linux")]
pub fn mount_privately(command: &mut Command, folder: &std::path::Path, mount_point: &str) -> std::io::Result<()> {
    use std::ffi::{CStr, CString};
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::{Mode, OFlags};
    use rustix::mount::{self, MountPropagationFlags};
    use rustix::process::{getegid, geteuid};
    use rustix::thread::{UnshareFlags, unshare_unsafe};

    let (folder, mount_point) = (CString::new(folder.as_os_str().as_bytes())?, CString::new(mount_point)?);
    // Each id maps to itself, so the benchmark does not take itself for root.
    let user_map = format!("{0} {0} 1", geteuid().as_raw());
    let group_map = format!("{0} {0} 1", getegid().as_raw());
    let write = |path: &CStr, text: &str| {
        rustix::io::write(rustix::fs::open(path, OFlags::WRONLY, Mode::empty())?, text.as_bytes())
    };
    // SAFETY: only unsharing the table of open files is unsafe, and no call below asks for that.
    let unshare = |flags| unsafe { unshare_unsafe(flags) };
    let prepare = move || {
        // Root needs no user namespace, and would lose access to other users' files in one.
        if unshare(UnshareFlags::NEWNS).is_err() {
            unshare(UnshareFlags::NEWUSER | UnshareFlags::NEWNS)?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &user_map)?;
            write(c"/proc/self/gid_map", &group_map)?;
        }
        // Without this, the mount would spread back to the rest of the machine.
        mount::mount_change(c"/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)?;
        mount::mount_bind(folder.as_c_str(), mount_point.as_c_str())?;
        Ok(())
    };
    // SAFETY: the closure only makes system calls on strings that were made beforehand. It neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
    Ok(())
}

/// Splits the command's process in two. The child runs the command. The parent adopts the orphans below it, writes
/// the child's wait status to `status_pipe`, and ends when it has no children left. Both die if we do.
#[cfg(target_os = "linux")]
pub fn run_below_reaper(command: &mut Command, status_pipe: std::io::PipeWriter) {
    use std::os::fd::AsRawFd;

    use rustix::process::{Signal, getpid, set_child_subreaper, set_parent_process_death_signal};

    let prepare = move || {
        // Where this is refused, only the process group is followed.
        let _ = set_child_subreaper(Some(getpid()));
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // SAFETY: this process was just forked, and has one thread.
        match unsafe { libc::fork() } {
            -1 => Err(std::io::Error::last_os_error()),
            0 => Ok(set_parent_process_death_signal(Some(Signal::KILL))?),
            // SAFETY: nothing else runs in this process, before or after.
            child => unsafe { reap(child, status_pipe.as_raw_fd()) },
        }
    };
    // SAFETY: the closure only makes system calls. It neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
}

/// # Safety
/// It closes every file but `status_pipe`, so no other code may run in this process.
#[cfg(target_os = "linux")]
unsafe fn reap(child: libc::pid_t, status_pipe: libc::c_int) -> ! {
    // SAFETY: each pointer is to a local of the right type, and the caller has given up all files.
    unsafe {
        // A signal to the process group is meant for the benchmark.
        let mut signals = std::mem::zeroed();
        libc::sigfillset(&mut signals);
        libc::sigprocmask(libc::SIG_SETMASK, &signals, std::ptr::null_mut());
        // Our copies of pipes and locks would keep others waiting.
        libc::dup2(status_pipe, 0);
        if libc::syscall(libc::SYS_close_range, 1, libc::c_uint::MAX, 0) != 0 {
            for file in 1..libc::getdtablesize().min(1 << 16) {
                libc::close(file);
            }
        }
        let mut status: libc::c_int = 0;
        loop {
            match libc::wait(&mut status) {
                -1 => libc::_exit(0),
                ended if ended == child => _ = libc::write(0, (&raw const status).cast(), size_of_val(&status)),
                _ => {}
            }
        }
    }
}
