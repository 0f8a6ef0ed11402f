package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/array"
	"sealift.dev/sealift/internal/launch"
	"sealift.dev/sealift/internal/local/node"
	"sealift.dev/sealift/internal/workload"
)

// runFlags are those of "run", as they were typed.
type runFlags struct {
	launch.Job
	gpus, cpu, memory, array, queue, priority, topology string
	resources, env, volumes, files, members, after      []string
	maxRuntime                                          string
	retries                                             int
}

func (f *runFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.Name, "name", "", "the job's name; one is made up if absent")
	flags.StringVar(&f.Image, "image", "", "the container image; on the local fleet, only "+node.HostImage+" really runs")
	flags.Int32Var(&f.Nodes, "nodes", 1, "how many ranks, each a pod; the amounts below are for each")
	flags.StringVar(&f.gpus, "gpus", "", "N, or MODEL:N such as h100:8")
	flags.StringVar(&f.cpu, "cpu", "", "CPUs, such as 8 or 500m")
	flags.StringVar(&f.memory, "memory", "", "memory, such as 64Gi; it includes /dev/shm")
	flags.StringArrayVar(&f.resources, "resource", nil, "NAME=N of another resource, such as rdma/ib=1; may be repeated")
	flags.StringArrayVarP(&f.env, "env", "e", nil, "NAME=VALUE, or NAME for its value here; may be repeated")
	flags.StringSliceVar(&f.EnvFromSecrets, "env-from-secret", nil, "a Secret whose keys become variables; may be repeated")
	flags.StringArrayVar(&f.volumes, "volume", nil, "CLAIM:PATH, to mount a PersistentVolumeClaim; may be repeated")
	flags.StringArrayVar(&f.files, "file", nil, fmt.Sprintf("a file for the working directory, or NAME=FILE; %d KiB in all; may be repeated", launch.MaxFileBytes>>10))
	flags.StringVar(&f.WorkDir, "workdir", "", "the working directory; the image's own if absent, or /workspace with --file")
	flags.StringSliceVar(&f.PullSecrets, "image-pull-secret", nil, "a Secret to pull the image with")
	flags.StringVar(&f.ServiceAccount, "service-account", "", "the ServiceAccount that it runs as")
	flags.StringVar(&f.queue, "queue", "", "its Queue; that of the namespace if absent")
	flags.StringVar(&f.priority, "priority", "", "the name of a PriorityClass on the hub")
	flags.StringVar(&f.maxRuntime, "max-runtime", "", "fail it after this long, such as 90m; it may then start sooner")
	flags.StringSliceVar(&f.members, "member", nil, "the only members that it may use")
	flags.StringVar(&f.topology, "topology", "", "a node label that must have one value on all its nodes")
	flags.IntVar(&f.retries, "retries", 0, "how often to run it again if it fails")
	flags.StringVar(&f.array, "array", "", "run it once for each index, as 0-99, 1,3,7 or 0-15:4; %8 after those runs 8 at a time")
	flags.StringSliceVar(&f.after, "after", nil, "a job or an array that must succeed first")
}

// parse fills in the Job, but for its GPUs' labels, and returns their model. It reports all that is wrong at once.
func (f *runFlags) parse(command []string) (model string, err error) {
	model, err = f.parseAmounts()
	errs := []error{f.parseCommand(command), err, f.parseEnv(), f.readFiles(), f.parseVolumes()}
	check := func(sound bool, name string, value any, form string) {
		if !sound {
			errs = append(errs, badFlag(name, fmt.Sprint(value), form))
		}
	}
	f.Name = cmp.Or(f.Name, "run-"+utilrand.String(5))
	// A pod's host name has an index after it, and so has an array's job.
	longest := validation.DNS1035LabelMaxLength - len("-100000")
	if f.array != "" {
		longest -= len("-9999999")
	}
	check(len(validation.IsDNS1035Label(f.Name)) == 0 && len(f.Name) <= longest, "name", f.Name, fmt.Sprintf("must be a letter and then lower-case letters, digits or -, %d at most, such as train-1", longest))
	check(f.Image != "" && !strings.ContainsFunc(f.Image, unicode.IsSpace), "image", f.Image, "every job needs one, such as --image pytorch/pytorch")
	check(f.Nodes >= 1, "nodes", f.Nodes, "must be 1 or more, such as --nodes 2")
	check(f.retries >= 0, "retries", f.retries, "must be 0 or more, such as --retries 3")
	check(f.WorkDir == "" || path.IsAbs(f.WorkDir), "workdir", f.WorkDir, "must begin with /, such as /workspace")
	check(f.topology == "" || len(validation.IsQualifiedName(f.topology)) == 0, "topology", f.topology, "must be a node label's key, such as topology.kubernetes.io/zone")
	limit, _ := time.ParseDuration(f.maxRuntime)
	check(f.maxRuntime == "" || limit > 0, "max-runtime", f.maxRuntime, "must be a duration with its unit, such as 90m or 48h")
	for _, flag := range []struct {
		name, kind string
		values     []string
	}{
		{"queue", "Queue", []string{f.queue}}, {"priority", "PriorityClass", []string{f.priority}}, {"service-account", "ServiceAccount", []string{f.ServiceAccount}},
		{"member", "member", f.members}, {"after", "job or an array", f.after}, {"env-from-secret", "Secret", f.EnvFromSecrets}, {"image-pull-secret", "Secret", f.PullSecrets},
	} {
		for _, value := range flag.values {
			check(value == "" || len(validation.IsDNS1123Subdomain(value)) == 0, flag.name, value, "must be the name of a "+flag.kind+", in lower-case letters, digits, - and .")
		}
	}
	_, _, err = f.object("")
	return model, errors.Join(append(errs, err)...)
}

// parseCommand refuses what JSON would change without a word.
func (f *runFlags) parseCommand(command []string) error {
	if f.Command = command; len(command) == 0 || command[0] == "" {
		return errors.New("give the command after --, as in: sealift run --image IMAGE -- python train.py")
	}
	if at := slices.IndexFunc(command, func(arg string) bool { return !utf8.ValidString(arg) }); at >= 0 {
		return fmt.Errorf("the argument %q is not UTF-8, and Kubernetes carries nothing else; put such bytes in a --file", command[at])
	}
	return nil
}

func (f *runFlags) parseAmounts() (model string, err error) {
	f.Resources = corev1.ResourceList{}
	check := func(sound bool, name, value, form string) {
		if !sound {
			err = errors.Join(err, badFlag(name, value, form))
		}
	}
	amount := func(name corev1.ResourceName, text string) bool {
		quantity, err := workload.ParseAmount(text)
		if !quantity.IsZero() {
			f.Resources[name] = quantity
		}
		return err == nil && len(workload.CheckResources(corev1.ResourceList{name: quantity}, nil)) == 0
	}
	count, gpu := f.gpus, workload.GPU
	if at := strings.LastIndex(f.gpus, ":"); at > 0 {
		model, count = f.gpus[:at], f.gpus[at+1:]
	}
	gpus, countErr := strconv.ParseUint(count, 10, 16)
	check(f.gpus == "" || (countErr == nil && (gpus > 0 || model == "") && amount(gpu, count)), "gpus", f.gpus, "must be N or MODEL:N, such as 8 or h100:8")
	check(f.cpu == "" || amount(corev1.ResourceCPU, f.cpu), "cpu", f.cpu, "must be a number, such as 8, 0.5 or 500m, up to 1P")
	// 64 would be bytes, and 512m half of one.
	check(f.memory == "" || (amount(corev1.ResourceMemory, f.memory) && f.Resources.Memory().Value() >= 1<<20), "memory", f.memory, "must be an amount with its unit, such as 512Mi or 64Gi, up to 1P")
	for _, text := range f.resources {
		name, number, _ := strings.Cut(text, "=")
		_, given := f.Resources[corev1.ResourceName(name)]
		check(!given, "resource", text, "another flag gives that amount too; leave one of them out")
		check(amount(corev1.ResourceName(name), number) && name != string(corev1.ResourcePods), "resource", text, "must be NAME=N, with a domain in the name, such as rdma/ib=1")
	}
	return model, err
}

func (f *runFlags) parseEnv() error {
	for _, text := range f.env {
		name, value, given := strings.Cut(text, "=")
		if !given {
			value, given = os.LookupEnv(name)
		}
		if !given || len(validation.IsEnvVarName(name)) > 0 {
			return badFlag("env", name, "must be NAME=VALUE, such as SEED=1, or the NAME of a variable that is set here")
		}
		if !utf8.ValidString(value) {
			return badFlag("env", name, "its value is not UTF-8, and Kubernetes carries nothing else; put such bytes in a --file")
		}
		f.Env = append(f.Env, corev1.EnvVar{Name: name, Value: value})
	}
	return nil
}

func (f *runFlags) parseVolumes() error {
	for _, text := range f.volumes {
		name, at, _ := strings.Cut(text, ":")
		if len(validation.IsDNS1123Subdomain(name)) > 0 || !path.IsAbs(at) || strings.Contains(at, ":") {
			return badFlag("volume", text, "must be CLAIM:PATH, such as datasets:/data")
		}
		if at = path.Clean(at); at == launch.SharedMemory || slices.ContainsFunc(f.Claims, func(other launch.Claim) bool { return other.Path == at }) {
			return badFlag("volume", text, "another volume is mounted at "+at+"; give each a path of its own")
		}
		f.Claims = append(f.Claims, launch.Claim{Name: name, Path: at})
	}
	return nil
}

// readFiles keeps a file's path if that is below this folder, and otherwise only its name.
func (f *runFlags) readFiles() error {
	var size int64
	for _, text := range f.files {
		name, from, renamed := strings.Cut(text, "=")
		if _, err := os.Stat(text); !renamed || err == nil {
			if name, from = text, text; !filepath.IsLocal(text) {
				name = filepath.Base(text)
			}
		}
		info, err := os.Stat(from)
		switch name = filepath.Clean(name); {
		case err != nil:
			return badFlag("file", text, err.Error())
		case !info.Mode().IsRegular() || !filepath.IsLocal(name):
			return badFlag("file", text, "must be a file, or NAME=FILE with a name inside the working directory, such as train.py")
		case slices.ContainsFunc(f.Files, func(other launch.File) bool {
			return strings.HasPrefix(other.Path+"/", name+"/") || strings.HasPrefix(name, other.Path+"/")
		}):
			return badFlag("file", text, "another file is in the way of "+name+"; NAME=FILE renames one")
		}
		if size += info.Size(); size > launch.MaxFileBytes {
			return badFlag("file", text, fmt.Sprintf("that makes %d KiB, and the files may have %d KiB in all; put it in the image or on a --volume", (size+1023)>>10, launch.MaxFileBytes>>10))
		}
		content, err := os.ReadFile(from)
		if err != nil {
			return badFlag("file", text, err.Error())
		}
		f.Files, f.WorkDir = append(f.Files, launch.File{Path: name, Content: content, Executable: info.Mode()&0o100 != 0}), cmp.Or(f.WorkDir, "/workspace")
	}
	return nil
}

// object gives an AppWrapper or a JobArray, and the first job that would run.
func (f *runFlags) object(namespace string) (client.Object, *workloadv1beta2.AppWrapper, error) {
	head := metav1.ObjectMeta{
		Namespace: namespace, Name: f.Name,
		Labels: map[string]string{sealiftv1alpha1.QueueLabel: f.queue, sealiftv1alpha1.PriorityClassLabel: f.priority},
		Annotations: map[string]string{
			workloadv1beta2.RetryLimitAnnotation: strconv.Itoa(f.retries), sealiftv1alpha1.MaxRuntimeAnnotation: f.maxRuntime, sealiftv1alpha1.TopologyAnnotation: f.topology,
			sealiftv1alpha1.MembersAnnotation: strings.Join(f.members, ","), sealiftv1alpha1.AfterAnnotation: strings.Join(f.after, ","),
		},
	}
	for _, keys := range []map[string]string{head.Labels, head.Annotations} {
		maps.DeleteFunc(keys, func(_, value string) bool { return value == "" })
	}
	if f.retries > 0 {
		head.Annotations[workloadv1beta2.AnnotationPrefix+"retryPausePeriodDuration"] = "5s"
	}
	job := f.Job
	if f.array != "" {
		job.Name += "-" + array.Placeholder
	}
	components, err := job.Components()
	if f.array == "" || err != nil {
		wrapper := &workloadv1beta2.AppWrapper{ObjectMeta: head, Spec: workloadv1beta2.AppWrapperSpec{Components: components, ManagedBy: new(sealiftv1alpha1.ManagedBy)}}
		wrapper.SetGroupVersionKind(wrapperKind)
		return wrapper, wrapper, err
	}
	text, most, limited := strings.Cut(f.array, "%")
	indexes, err := array.Parse(text)
	limit, _ := strconv.ParseInt(most, 10, 32)
	if err == nil && (len(indexes) == 0 || (limited && limit < 1)) {
		err = errors.New("must be indexes, and after any % how many run at a time, such as 0-99%8")
	}
	if err != nil {
		return nil, nil, badFlag("array", f.array, err.Error())
	}
	a := &sealiftv1alpha1.JobArray{ObjectMeta: head, Spec: sealiftv1alpha1.JobArraySpec{Indexes: text, Limit: int32(limit), Components: components}}
	return a, array.Job(a, indexes[0]), nil
}
