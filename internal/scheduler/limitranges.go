package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sealift.dev/sealift/internal/workload"
)

// limit gives a pod's containers the defaults of a namespace's LimitRanges, and says which bound the pod then breaks, if any.
func limit(spec *corev1.PodSpec, ranges []*corev1.LimitRange) string {
	var containers []*corev1.ResourceRequirements
	for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range list {
			// An API server makes a limit the request before any LimitRange is applied.
			resources := &list[i].Resources
			resources.Requests, containers = defaulted(resources.Requests, resources.Limits), append(containers, resources)
		}
	}
	for _, r := range ranges {
		for _, item := range r.Spec.Limits {
			for _, resources := range containers {
				if item.Type == corev1.LimitTypeContainer {
					resources.Limits, resources.Requests = defaulted(resources.Limits, item.Default), defaulted(resources.Requests, item.DefaultRequest)
				}
			}
		}
	}
	for _, r := range ranges {
		for _, item := range r.Spec.Limits {
			subjects := containers
			if item.Type == corev1.LimitTypePod {
				subjects = []*corev1.ResourceRequirements{{Requests: workload.TemplateRequest(spec), Limits: workload.TemplateLimits(spec)}}
			} else if item.Type != corev1.LimitTypeContainer {
				continue
			}
			for _, resources := range subjects {
				if problem := breaks(resources, item); problem != "" {
					return fmt.Sprintf("has a LimitRange %s, by which a %s %s", r.Name, strings.ToLower(string(item.Type)), problem)
				}
			}
		}
	}
	return ""
}

func defaulted(list, defaults corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	maps.Copy(merged, defaults)
	maps.Copy(merged, list)
	return merged
}

func breaks(resources *corev1.ResourceRequirements, item corev1.LimitRangeItem) string {
	for _, name := range slices.Sorted(maps.Keys(item.Min)) {
		if request, least := resources.Requests[name], item.Min[name]; request.Cmp(least) < 0 {
			return fmt.Sprintf("must request at least %s of %s", &least, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(item.Max)) {
		limit, set := resources.Limits[name]
		if request, most := resources.Requests[name], item.Max[name]; !set || limit.Cmp(most) > 0 || request.Cmp(most) > 0 {
			return fmt.Sprintf("must have a limit of at most %s of %s", &most, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(item.MaxLimitRequestRatio)) {
		request, limit, ratio := resources.Requests[name], resources.Limits[name], item.MaxLimitRequestRatio[name]
		if limit.IsZero() || limit.AsApproximateFloat64() > ratio.AsApproximateFloat64()*request.AsApproximateFloat64() {
			return fmt.Sprintf("must have a limit of %s of at most %s times its request", name, &ratio)
		}
	}
	return ""
}
