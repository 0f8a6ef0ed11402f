// Package install tests the installers on real API servers. There is no container runtime, so the hub runs as a
// process, with the arguments and the ServiceAccount that the chart gives its pods.
package install

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// A site's clusters: the one that is to be a hub, and another.
const home, far = "home", "far"

// site is some clusters that have nothing of Sealift's. A local fleet made them, and has let them go.
type site struct {
	*testing.T

	fleet *testfleet.Fleet
	// address is where the hub is to listen.
	address string
}

func newSite(t *testing.T, clusters ...string) site {
	t.Parallel()
	file := "members:\n"
	for _, name := range clusters {
		file += "- {name: " + name + ", nodes: [{count: 2, capacity: {cpu: 16, memory: 64Gi, nvidia.com/gpu: 8}}]}\n"
	}
	s := site{T: t, fleet: testfleet.New(t).Up(t, file)}
	for _, name := range clusters {
		s.fleet.Must(t, "member", "remove", name)
	}
	s.kubectl(home, "delete", "namespace", "sealift-system")
	// A port below the ephemeral range is not taken by a connection meanwhile.
	for port := 10000 + (os.Getpid()*7+len(t.Name())*131)%9000; s.address == ""; port++ {
		if listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			s.address = listener.Addr().String()
			s.check(listener.Close())
		}
	}
	return s
}

func (s site) check(err error) {
	s.Helper()
	testfleet.Check(s, err)
}

func (s site) eventually(check func() error) {
	s.Helper()
	testfleet.Eventually(s, check)
}

func (s site) must(result testfleet.Result) string {
	s.Helper()
	if result.Code != 0 {
		s.Fatal(result)
	}
	return result.Stdout
}

func (s site) contains(text string, parts ...string) {
	s.Helper()
	s.check(testfleet.Lacks(text, parts...))
}

func (s site) refused(result testfleet.Result, parts ...string) {
	s.Helper()
	if result.Code == 0 {
		s.Fatalf("want a failure, got %s", result)
	}
	s.contains(result.String(), parts...)
}

// try runs sealift on the home cluster.
func (s site) try(stdin string, args ...string) testfleet.Result {
	return s.fleet.Pipe(stdin, append([]string{"--kubeconfig", s.fleet.Kubeconfig(home)}, args...)...)
}

func (s site) sealift(args ...string) string {
	s.Helper()
	return s.must(s.try("", args...))
}

func (s site) kubectl(cluster string, args ...string) string {
	s.Helper()
	return s.fleet.MustKubectl(s, cluster, "", args...)
}

func (s site) tryApply(manifests string, flags ...string) testfleet.Result {
	return s.fleet.Kubectl(s.Context(), home, manifests, append([]string{"apply", "--server-side", "-f", "-"}, flags...)...)
}

func helm(t *testing.T, args ...string) testfleet.Result {
	command := exec.CommandContext(t.Context(), filepath.Join(testfleet.Root(), "bin", "helm"), args...)
	command.Env = []string{"HOME=" + t.TempDir()}
	if _, err := os.Stat(command.Path); err != nil {
		t.Fatalf(`%v; "make helm" gets Helm with micromamba, and "make helm HELM=PATH" takes yours`, err)
	}
	return testfleet.Finish(command)
}

var chartDir = filepath.Join(testfleet.Root(), "charts", "sealift")

func (s site) helm(args ...string) string {
	s.Helper()
	return s.must(helm(s.T, append(args, "--kubeconfig", s.fleet.Kubeconfig(home), "--namespace", "sealift-system")...))
}

// outside is the one value that points the API server at the hub's process.
func (s site) outside() string { return "--set=hub.externalAddress=" + s.address }

// start runs a Deployment's container as a process, under its ServiceAccount. It returns a way to stop it.
func (s site) start(namespace, name string, changes ...string) (stop func()) {
	s.Helper()
	var pods appsv1.Deployment
	s.eventually(func() error {
		return s.fleet.Client(s, home).Get(s.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &pods)
	})
	pod, dir := pods.Spec.Template.Spec, s.TempDir()
	config, err := clientcmd.LoadFromFile(s.fleet.Kubeconfig(home))
	s.check(err)
	for user := range config.AuthInfos {
		config.AuthInfos[user] = &clientcmdapi.AuthInfo{Token: strings.TrimSpace(s.kubectl(home, "create", "token", "-n", namespace, pod.ServiceAccountName))}
	}
	s.check(clientcmd.WriteToFile(*config, filepath.Join(dir, "kubeconfig")))
	log, err := os.Create(filepath.Join(dir, "log"))
	s.check(err)
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.Context()))
	command := s.fleet.Command(ctx, slices.Concat(pod.Containers[0].Args, changes)...)
	command.Env, command.Stdout, command.Stderr = append(command.Env, "KUBECONFIG="+filepath.Join(dir, "kubeconfig")), log, log
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	s.check(command.Start())
	stop = sync.OnceFunc(func() {
		cancel()
		_ = command.Wait()
		s.check(log.Close())
	})
	s.Cleanup(func() {
		stop()
		text, _ := os.ReadFile(log.Name())
		lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasPrefix(line, "I") })
		for _, line := range lines {
			if strings.Contains(line, `forbidden: User \"system:serviceaccount:`+namespace+":"+name+`\"`) {
				s.Errorf("%s lacked a right: %s", name, line)
				break
			}
		}
		if s.Failed() {
			s.Logf("%s's errors:\n%s", name, strings.Join(lines[:min(len(lines), 20)], "\n"))
		}
	})
	return stop
}

func (s site) startHub() (stop func()) {
	s.Helper()
	return s.start("sealift-system", "sealift-hub", "--listen="+s.address, "--metrics-listen=127.0.0.1:0")
}

// install runs the hub's process while the installer waits for it.
func (s site) install(args ...string) (result testfleet.Result, stop func()) {
	s.Helper()
	done := make(chan testfleet.Result)
	go func() { done <- s.try("", append([]string{"install", s.outside()}, args...)...) }()
	s.eventually(func() error {
		select {
		case early := <-done:
			s.Fatalf("it ended with no hub running: %s", early)
		default:
		}
		return testfleet.Lacks(s.fleet.Kubectl(s.Context(), home, "", "get", "service", "-n", "sealift-system", "sealift-hub").Stdout, "ExternalName")
	})
	stop = s.startHub()
	result = <-done
	s.must(result)
	return result, stop
}

func (s site) healthy() {
	s.Helper()
	s.eventually(func() error { return testfleet.Lacks(s.try("", "check").String(), "exit 0") })
}

func (s site) submit(wrapper *workloadv1beta2.AppWrapper) {
	s.Helper()
	s.must(s.try(build.JSON(wrapper), "submit", "-f", "-"))
}

func (s site) says(job string, parts ...string) {
	s.Helper()
	s.eventually(func() error { return testfleet.Lacks(s.try("", "why", job).Stdout, parts...) })
}

// runningPods lists those of jobs.
func (s site) runningPods(cluster string) (uids []types.UID) {
	s.Helper()
	var pods corev1.PodList
	s.check(s.fleet.Client(s, cluster).List(s.Context(), &pods, client.HasLabels{workloadv1beta2.AppWrapperLabel}))
	for _, pod := range pods.Items {
		if pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
			uids = append(uids, pod.UID)
		}
	}
	return uids
}

// fill leaves one gang running on all of a cluster's GPUs, and one waiting. The function that it returns checks that they are as they were.
func (s site) fill(cluster string) (unharmed func()) {
	s.Helper()
	s.submit(build.Wrapper("first", build.Job("first", 2, build.GPUs(8), build.RunFor("1h"))))
	s.says("first", "at attempt 1: all pods are ready")
	s.submit(build.Wrapper("second", build.Job("second", 2, build.GPUs(8), build.Script("echo second ran"))))
	s.says("second", "waits for room")
	before := s.runningPods(cluster)
	return func() {
		s.Helper()
		if now := s.runningPods(cluster); len(before) != 2 || !slices.Equal(before, now) {
			s.Fatalf("the running pods were %v, and are %v", before, now)
		}
	}
}

// drain shows that the hub still has both of those jobs.
func (s site) drain() {
	s.Helper()
	s.says("first", "at attempt 1: all pods are ready")
	s.sealift("delete", "first")
	s.sealift("wait", "second")
	s.contains(s.sealift("logs", "second"), "second ran")
}
