package pricelist

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/workload"
)

var (
	absent = regexp.MustCompile(`^(|-+|–|—|n/?a|nan|null|none|unavailable|not available|unknown|tbd|(contact|call|ask|on request)[a-z ]*)$`)
	// figure is a number, with whatever stands before and after it.
	figure    = regexp.MustCompile(`^([^0-9.,-]*)([0-9.,]*[0-9](?:e[-+]?[0-9]{1,2})?)\s*(.*)$`)
	thousands = regexp.MustCompile(`^[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?$`)
	inDollars = regexp.MustCompile(`^(us ?\$|\$|usd)?\s*(\$|usd)?\s*(hourly|per hour|/ ?(h|hr|hour))?$`)
)

// number gives nil for a cell that says that there is none. It never passes through a float.
func number(cell string, commaIsPoint bool) (value *big.Rat, before, after string, err error) {
	cell = strings.ToLower(strings.Join(strings.Fields(cell), " "))
	if absent.MatchString(cell) {
		return nil, "", "", nil
	}
	match := figure.FindStringSubmatch(cell)
	if match == nil {
		return nil, "", "", errors.New("must be a number, and not negative")
	}
	digits := match[2]
	if thousands.MatchString(digits) && (!commaIsPoint || strings.Contains(digits, ".")) {
		digits = strings.ReplaceAll(digits, ",", "")
	} else if strings.Contains(digits, ",") {
		digits = strings.ReplaceAll(strings.ReplaceAll(digits, ".", ""), ",", ".")
	}
	value, ok := new(big.Rat).SetString(digits)
	if !ok || value.Cmp(big.NewRat(1<<40, 1)) > 0 {
		return nil, "", "", errors.New("must be a number")
	}
	return value, strings.TrimSpace(match[1]), match[3], nil
}

// times rounds down.
func times(value *big.Rat, factor int64) int64 {
	return new(big.Int).Div(new(big.Int).Mul(value.Num(), big.NewInt(factor)), value.Denom()).Int64()
}

// ambiguous could be 1.2 or 1,200.
var ambiguous = regexp.MustCompile(`^[^0-9]*[1-9][0-9]?,[0-9]{3}[^0-9.]*$`)

// readPrice gives zero for none. A lone comma is a decimal point. It rounds up.
func readPrice(cell string) (limits.Money, error) {
	value, before, after, err := number(cell, true)
	switch {
	case value == nil:
		return 0, err
	case !inDollars.MatchString(before + after):
		return 0, errors.New("must be US dollars an hour")
	case ambiguous.MatchString(cell):
		return 0, errors.New("its comma could be read two ways; save the list with decimal points")
	case value.Cmp(big.NewRat(99_999, 1)) > 0:
		return 0, errors.New("is too high for one hour")
	}
	return -limits.Money(times(value, -int64(limits.Dollar))), nil
}

// readCount takes "8", "8 vCPUs" and "8x A100" alike.
func readCount(cell string) (milli int64, err error) {
	value, before, _, err := number(cell, false)
	if before != "" {
		return 0, errors.New("must begin with a number")
	} else if value == nil {
		return 0, err
	}
	return times(value, 1000), nil
}

// mostMiB is a pebibyte. It keeps a figure in bytes from passing for one in GiB.
const mostMiB = 1 << 30

// readMemory gives MiB. Clouds write GB and mean GiB.
func readMemory(cell string, unit int64) (int64, error) {
	value, _, after, err := number(cell, false)
	if value == nil {
		return 0, err
	}
	if after != "" {
		if unit = map[string]int64{"m": 1, "g": 1 << 10, "t": 1 << 20}[strings.TrimRight(after, "ib")]; unit == 0 {
			return 0, errors.New("must be in MiB, GiB or TiB")
		}
	}
	if times(value, unit) > mostMiB {
		return 0, errors.New("is too much for one machine; a figure with no unit is in GiB, or in MiB if its heading says so")
	}
	return times(value, unit), nil
}

// mostGPUs keeps a model, such as 4090, from passing for a number.
const mostGPUs = 72

var (
	gpuMemory = regexp.MustCompile(`(?i)^[0-9]+ ?gi?b`)
	amd       = regexp.MustCompile(`(?i)amd|radeon|\bmi[0-9]`)
	noGPU     = regexp.MustCompile(`(?i)tpu|inferentia|trainium|gaudi|fpga`)
)

func readCapacity(row map[string]string) (corev1.ResourceList, error) {
	cpu, cpuErr := readCount(row[colCPU])
	gpus, gpuErr := readCount(row[colGPUs])
	if gpus > mostGPUs*1000 || gpuMemory.MatchString(row[colGPUs]) {
		gpuErr = errors.New("must be their number; call a column of models GPU model")
	}
	gibs, gibErr := readMemory(row[colMemory], 1<<10)
	mibs, mibErr := readMemory(row[colMemoryMi], 1)
	if err := cmp.Or(blame(row, colCPU, cpuErr), blame(row, colGPUs, gpuErr), blame(row, colMemory, gibErr), blame(row, colMemoryMi, mibErr)); err != nil {
		return nil, err
	}
	capacity := corev1.ResourceList{
		corev1.ResourceCPU: *resource.NewMilliQuantity(cpu, resource.DecimalSI), corev1.ResourceMemory: *resource.NewQuantity(cmp.Or(gibs, mibs)<<20, resource.BinarySI),
	}
	if model := row[colModel] + " " + row[colGPUs]; amd.MatchString(model) {
		capacity["amd.com/gpu"] = *resource.NewQuantity(gpus/1000, resource.DecimalSI)
	} else if !noGPU.MatchString(model) {
		capacity[workload.GPU] = *resource.NewQuantity(gpus/1000, resource.DecimalSI)
	}
	maps.DeleteFunc(capacity, func(_ corev1.ResourceName, quantity resource.Quantity) bool { return quantity.IsZero() })
	return capacity, nil
}

func blame(row map[string]string, column string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s is %q, and %w", column, row[column], err)
}

// regionalPrices reads a JSON cell that has a price for each region, by itself or under linux.ondemand.
func regionalPrices(cell string) (map[string]string, bool) {
	var byRegion map[string]json.RawMessage
	if json.Unmarshal([]byte(cell), &byRegion) != nil || byRegion == nil {
		return nil, false
	}
	prices := map[string]string{}
	for region, value := range byRegion {
		var nested struct {
			Linux struct{ OnDemand json.RawMessage }
		}
		if json.Unmarshal(value, &nested) == nil {
			value = nested.Linux.OnDemand
		}
		prices[region] = strings.Trim(string(value), `"`)
	}
	return prices, true
}
