package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// slowTests are left out of a plain `go test`, and are all that -slow runs. Each is a pattern as -run takes it.
// Both sets come from this one list, so every test is in exactly one of them.
var slowTests = []string{
	"^TestCluster",
	"AtEachWrite$",
	"^TestDiskReallyFull$",
	"^TestEveryWayGivesTheSameVerdict$",
	"^TestRepositoryKinds$",
	"^TestRequestsOnGitLab$",
	"^TestRequestsOnGitHub$/^(fork|new-config|project-hooks|reverted|round|stack|verified-stack)$",
	"^TestScripts$/^(board_watch|continuity|limits|many_writers_and_workers|sixteen_at_once|trailing_flag)$",
	"^TestScripts$/^(batches|best_of|chains_keep_results|ci|events|globs|hidden_edits|plans|second_round|warm_setup)$",
	"^TestScripts$/^(hooks_ordinary_git|hooks_refuse|hooks_review_and_stage|adapter_templates|gc_after_a_killed_merge)$",
	"^TestSafety$/^(merge_train|merge_train_blame|merge_concurrent|merge_together_fails|pass_reuse|review_edits)$",
	"^TestSafety$/^(shared_files|shared_files_keep_work|history_damage|models_need_a_sandbox|output_flood|worker_wakes)$",
	"^TestScripts$/^(agents_commands|bad_input|board|budgets_and_pauses|cancel_and_retry|chains|command_line|completion)$",
	"^TestScripts$/^(delegate_sync|follow_ups_end|grants|hooks_install|priorities|queue_format_2_plan|replies)$",
	"^TestScripts$/^(setup_and_copy|unusable_results|warm_like_cold)$",
	"^TestSafety$/^(cancel_and_timeout|closed_stays_closed|delegate_commands|limits|orphan_abandon|orphan_reap)$",
	"^TestSafety$/^(merge_all|merge_elsewhere|merge_obstacles_above|merge_slow_checks|restore_closed)$",
	"^TestSafety$/^(supervisor_killed|with_uncommitted|worktrees_deleted)$",
	"^TestGate$/^(doctor_live|setup_is_fresh)$",
	"^TestAGrantedHostServesOnlyThatTasksChecks$",
	"^TestKeep$/^(partial_moves|review_editing|review_exec|review_looking)$",
	"^TestSecretsWithNoNamespaces$",
	"^TestServicesWith",
	"^TestSecrets$/^(forge|setup)$",
	"^TestSecrets$/^(caches_of_checks|caches_stay_warm)$",
	"^TestGate$/^(large_file|hidden_checkouts|variables|git_in_a_check|config_of_the_branch|cli_state|blame_details)$",
	"^TestNoWedge$",
	"^TestKeep$/^(lfs_by_any_name|lfs_of_a_reviewer|lfs_without_content|review_history|review_removal|partial_refused)$",
	"^TestServices$/^(ends|failures|hooks)$",
	"^TestScripts$/^(verify_range|wait_after_reply|merge_races_a_save)$",
	"^Test(ALostAnswerOpens|AWatchFetchesALogOnce|AGrantedHostReachesAClusterWorker|AClusterWorkerWithNoSandbox)",
	"^TestInteractiveCLIIsTimedOut",
	"^TestSafety$/^(sandbox_go|sandbox_npm)$",
}

var onlySlow = flag.Bool("slow", false, "run the slow tests in place of the quick ones")

// oneSet runs the quick tests, or the slow ones.
type oneSet struct{ *testing.M }

func (s oneSet) Run() int {
	flag.Parse()
	if err := chooseSet(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	return s.M.Run()
}

// chooseSet sets the flags of go test. It leaves them alone after -run, which picks from both sets.
func chooseSet() error {
	given := map[string]string{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = f.Value.String() })
	if given["test.run"] != "" {
		if *onlySlow {
			return errors.New("-run already picks from both sets: leave out -slow")
		}
		return nil
	}
	// The stories spend part of their time waiting for processes.
	if given["test.parallel"] == "" {
		if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
			return err
		}
	}
	pattern := strings.Join(slowTests, "|")
	if *onlySlow {
		return flag.Set("test.run", pattern)
	}
	if skipped := given["test.skip"]; skipped != "" {
		pattern += "|" + skipped
	}
	return flag.Set("test.skip", pattern)
}
