// Package faults runs the hub's decision code together, in a model of a fleet that goes
// wrong in every way that a seed picks. It is all tests; docs/faults.md says what is real in it.
//
// One seed gives one run, step for step. So nothing here may read a clock, run at the same
// time as anything else, or act in the order of a map. The files, less their _test suffix:
//
//	world, clock, story      one run; its simulated time; its trace and counts
//	scenario, storm          the fleet and jobs of a seed; what befalls them
//	store, watch             the hub's API server; the caches that lag behind it
//	member, kubelet          a member's Jobs and scheduler; its nodes and processes
//	hub, request, link       one hub process; its requests; its links to members
//	appwrapper, placement, resourcebinding, work
//	                         the controllers of those names, read for read and write for write
//	promises, room           the checks
//	faults, sabotage         the tests; those that break the hub to see each check fail
package faults
