package rules

import (
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that a verdict needs no zone files on this machine

	"github.com/robfig/cron/v3"

	"github.com/morphcheck/morphcheck/diag"
)

const (
	maxIndexedPods = 100_000
	// A Job with more completions than maxIndexedPods has this lower limit.
	maxIndexedPodsOfLargeJob = 10_000
	// A CronJob's name leaves room for the time that its Jobs' names end in.
	maxCronJobName = 52

	jobLabelPrefix = "batch.kubernetes.io/"
)

func batchRules(t table) {
	t.add("batch.v1.Job", required("spec", jobSelector, indexedHostnames))
	t.add("batch.v1.JobSpec",
		required("template"),
		optional("parallelism", nonNegative), optional("completions", nonNegative), optional("activeDeadlineSeconds", nonNegative),
		optional("backoffLimit", nonNegative), optional("backoffLimitPerIndex", nonNegative),
		optional("ttlSecondsAfterFinished", nonNegative),
		optional("managedBy", maxLength(63), domainPrefixedPath),
		whole(jobRestartPolicy), whole(indexedJob), whole(failurePolicy), whole(successPolicy))
	t.add("batch.v1.PodFailurePolicy", optional("rules", maxItems(20), unique("name")))
	t.add("batch.v1.PodFailurePolicyRule", required("action"), optional("name", dnsLabel), optional("onPodConditions", maxItems(20)),
		whole(exactlyOne("onExitCodes", "onPodConditions")))
	t.add("batch.v1.PodFailurePolicyOnExitCodesRequirement", required("operator"), required("values", maxItems(255)), whole(exitCodes))
	t.add("batch.v1.PodFailurePolicyOnPodConditionsPattern", required("type", qualifiedName), optional("status", oneOf("True", "False", "Unknown")))
	t.add("batch.v1.SuccessPolicy", required("rules", maxItems(20)))
	t.add("batch.v1.SuccessPolicyRule", optional("succeededCount", nonNegative), optional("succeededIndexes", maxLength(64<<10)),
		whole(func(c cursor) { atLeastOneOf(c, "succeededCount", "succeededIndexes") }))

	t.add("batch.v1.CronJob", required("spec"), whole(func(c cursor) {
		name, field := c.objectName()
		field.expect(len(name) <= maxCronJobName, "short enough for a name of at most 52 characters")
	}).onCreate())
	t.add("batch.v1.CronJobSpec", required("schedule", zonelessSchedule, schedule), required("jobTemplate"), optional("timeZone", unlessStored(timeZone)),
		optional("startingDeadlineSeconds", nonNegative),
		optional("successfulJobsHistoryLimit", nonNegative), optional("failedJobsHistoryLimit", nonNegative))
	t.add("batch.v1.JobTemplateSpec", required("spec", func(spec cursor) {
		spec.get("selector").forbid("in a CronJob, whose Jobs get a generated selector")
		manual := spec.get("manualSelector")
		manual.expect(!manual.isTrue(), "false in a CronJob")
	}))
}

func zonelessSchedule(c cursor) {
	if !strings.Contains(c.text(), "TZ") {
		return
	}
	wasAllowed := strings.Contains(c.old.Dig("spec", "schedule").Text(), "TZ") || c.old.Dig("spec", "schedule").IsUnknown()
	if !wasAllowed || c.root().get("spec", "timeZone").isSet() {
		c.must("a schedule without TZ or CRON_TZ").WithHelp("put the zone in timeZone")
	}
}

func schedule(c cursor) {
	text := c.text()
	if strings.Contains(text, "TZ=") {
		text += " " // the parser panics on a zone with no space after it
	}
	if _, err := cron.ParseStandard(text); err != nil {
		c.must(`a cron schedule: minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-6), or one like "@daily"`)
	}
}

func timeZone(c cursor) {
	name := c.text()
	_, err := time.LoadLocation(name)
	plain := name != "" && !strings.EqualFold(name, "Local") && !strings.Contains(name, "//") && !strings.Contains(name, "./")
	c.expect(plain && err == nil, `a name from the time zone database, such as "Europe/Oslo" or "Etc/UTC"`)
}

func jobRestartPolicy(spec cursor) {
	policy := spec.get("template", "spec", "restartPolicy")
	if spec.get("podFailurePolicy").isSet() {
		policy.expect(policy.text() == "Never", `"Never" in a Job with a podFailurePolicy`)
	} else {
		policy.expect(policy.text() == "Never" || policy.text() == "OnFailure", `"OnFailure" or "Never" in a Job`)
	}
}

func jobSelector(spec cursor) {
	spec.may("selector", labelSelector)
	wasGenerated := !spec.isCreate() && !spec.rootChange().was.get("spec", "manualSelector").isTrue()
	if spec.get("manualSelector").isTrue() {
		if !wasGenerated {
			spec.get("selector").require("when manualSelector is true")
		}
		selectsTemplate(spec)
		return
	}
	if !spec.isCreate() {
		keepsGeneratedLabels(spec, wasGenerated)
		return
	}
	name, field := spec.objectName()
	field.expect(len(name) <= 63, "at most 63 characters long, since it becomes a label of the Job's pods")

	const help = "remove it, or set manualSelector to true"
	spec.get("template", "metadata", "labels").each(func(label cursor) {
		if generated, ok := generatedLabel(label.name(), name); ok && label.text() != generated {
			label.errorf("is %s, but the server sets this label", label.show()).WithHelp(help)
		}
	})
	spec.get("selector", "matchLabels").each(func(label cursor) {
		if generated, ok := generatedLabel(label.name(), name); !ok || label.text() != generated {
			label.errorf("is not part of the selector that the server generates").WithHelp(help)
		}
	})
	spec.get("selector", "matchExpressions").each(func(requirement cursor) {
		if generated, ok := generatedLabel(requirement.get("key").text(), name); !meets(requirement, ok, generated) {
			requirement.errorf("does not match the labels that the server generates").WithHelp(help)
		}
	})
}

// keepsGeneratedLabels checks an update of a Job whose selector is not manual. Only a new Job gets the labels for one.
func keepsGeneratedLabels(spec cursor, wasGenerated bool) {
	podLabels := spec.rootChange().at("spec", "template", "metadata", "labels")
	name := podLabels.at("job-name")
	isLost := name.was.exists() && !name.exists()
	if spec.since(lenientJobUpdates) { // only the selector's label counts, which goes when all of them do
		isLost = isLost && !podLabels.get(jobLabelPrefix+"job-name").exists()
	}
	switch {
	case !wasGenerated && spec.since(lenientJobUpdates):
		selectsTemplate(spec)
	case !wasGenerated && !podLabels.get("controller-uid").exists():
		spec.get("manualSelector").must("true, as it was, since only a new Job gets a generated selector")
	case wasGenerated && isLost && spec.rootChange().was.get("spec", "suspend").isTrue(): // or else the template is immutable
		podLabels.errorf("must keep the labels that the server has generated for the Job's selector")
	}
}

// checkEmptiedSelector finds a Job's null or empty selector, which server-side apply puts in place of the generated one.
func (c cursor) checkEmptiedSelector(update Update) {
	selector := update.WithNulls.Dig("spec", "selector")
	if selector == nil || !c.kind.Is("batch", "Job") || update.Old.Dig("spec", "manualSelector").IsTrue() {
		return
	}
	isEmpty := !selector.HasUnknown() && selector.Get("matchLabels").Len()+selector.Get("matchExpressions").Len() == 0
	if isEmpty && !c.changes("spec", "selector") { // or else it is reported as immutable
		c.collector.ApplyRefusesf(diag.CodeValue, "is empty, and so removes the selector that the server has generated").
			Below(diag.Key("spec"), diag.Key("selector")).WithHelp("leave the field out")
	}
}

// generatedLabel returns the value that the server gives a label of a Job's pods.
func generatedLabel(key, jobName string) (string, bool) {
	switch strings.TrimPrefix(key, jobLabelPrefix) {
	case "job-name":
		return jobName, true
	case "controller-uid":
		return "(random)", true
	}
	return "", false
}

func indexedHostnames(spec cursor) {
	if count, _ := completions(spec); spec.get("completionMode").text() == "Indexed" && count > 0 {
		name, field := spec.objectName()
		field.expect(isDNSLabel(name+"-"+strconv.FormatInt(count-1, 10)),
			"a name without dots that leaves room for a dash and the last index in a host name of 63 characters")
	}
}

// completions returns the number of pods that must succeed, if a Job has one.
func completions(spec cursor) (int64, bool) {
	if field := spec.get("completions"); field.isSet() {
		return field.int(), true
	}
	return 1, spec.kind.Kind == "Job" && !spec.get("parallelism").isSet()
}

func indexedJob(spec cursor) {
	perIndex, maxFailed := spec.get("backoffLimitPerIndex"), spec.get("maxFailedIndexes")
	if spec.get("completionMode").text() != "Indexed" {
		for _, field := range [...]string{"backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"} {
			spec.get(field).forbid(`unless completionMode is "Indexed"`)
		}
		return
	}
	count, counted := completions(spec)
	if !counted {
		spec.get("completions").missing(`when completionMode is "Indexed"`)
		return
	}
	limit := int64(maxIndexedPods)
	if maxFailed.isSet() {
		perIndex.require("with maxFailedIndexes")
	}
	if count > maxIndexedPods && perIndex.isSet() {
		limit = maxIndexedPodsOfLargeJob
		maxFailed.require("with backoffLimitPerIndex and more than 100000 completions")
	}
	spec.may("parallelism", between(0, limit))
	spec.may("maxFailedIndexes", between(0, limit), func(c cursor) { c.expect(c.int() <= count, "at most completions") })
}

func failurePolicy(spec cursor) {
	if !spec.get("podFailurePolicy").isSet() {
		return
	}
	spec.may("podReplacementPolicy", func(c cursor) { c.expect(c.text() == "Failed", `"Failed" in a Job with a podFailurePolicy`) })
	containers := allContainerNames(spec.get("template", "spec"))
	spec.get("podFailurePolicy", "rules").each(func(rule cursor) {
		if name := rule.get("onExitCodes", "containerName"); name.knownSet() {
			containers.refer(name, "the name of one of the template's containers")
		}
		if rule.get("action").text() == "FailIndex" {
			spec.get("backoffLimitPerIndex").require(`for the action "FailIndex"`)
		}
	})
}

func exitCodes(c cursor) {
	values := c.get("values")
	for i, code := range values.items() {
		code.expect(code.int() != 0 || c.get("operator").text() != "In", `another code than 0 when operator is "In"`)
		code.expect(i == 0 || code.int() > values.item(i-1).int(), "more than the code before it")
	}
}

func successPolicy(spec cursor) {
	spec.get("successPolicy", "rules").each(func(rule cursor) {
		most, _ := completions(spec)
		if indexes := rule.get("succeededIndexes"); indexes.isSet() {
			var valid bool
			if most, valid = countIndexes(indexes.text(), most); !valid {
				indexes.must(`rising indexes and ranges below completions, such as "0,2-4"`)
				return
			}
		}
		rule.may("succeededCount", func(c cursor) { c.expect(c.int() <= most, "at most completions, and the number of succeededIndexes") })
	})
}

// countIndexes returns how many indexes a text such as "0,2-4" names.
func countIndexes(text string, completions int64) (count int64, valid bool) {
	if text == "" {
		return 0, true
	}
	previous := int64(-1)
	for interval := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(interval, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseInt(from, 10, 64)
		last, lastErr := strconv.ParseInt(to, 10, 64)
		if firstErr != nil || lastErr != nil || first <= previous || isRange && last <= first || last >= completions {
			return 0, false
		}
		count, previous = count+last-first+1, last
	}
	return count, true
}
