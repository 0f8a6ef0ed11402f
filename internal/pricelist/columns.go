package pricelist

import (
	"maps"
	"regexp"
	"slices"

	"sealift.dev/sealift/internal/sheet"
)

// The columns that are read.
const (
	colName     = "instance type"
	colRegion   = "region"
	colPrice    = "price"
	colCPU      = "vCPUs"
	colMemory   = "memory"
	colMemoryMi = "memory in MiB"
	colGPUs     = "GPUs"
	colModel    = "GPU model"
	colCurrency = "currency"
	colUnit     = "unit"
)

// headings has the squeezed headings that each column goes by. Of two in one file, the earlier here is read.
var headings = map[string][]string{
	colName:   {"instancetype", "apiname", "armskuname", "machinetype", "vmsize", "instance", "instancename", "name", "size", "type", "sku"},
	colRegion: {"regioncode", "armregionname", "region", "location"},
	colPrice: {
		"hourlyusd", "usdperhour", "usdhour", "usdhr", "usdh", "priceperhour", "priceperhourusd", "priceusdperhour", "pricehour", "pricehr", "priceh", "priceusdhr", "priceusdh", "priceusdhour",
		"hourlyprice", "hourlypriceusd", "hourlycost", "hourlyrate", "costperhour", "hourly", "ondemand", "ondemandprice", "ondemandpriceusd", "ondemandhourlyrate", "linuxondemandcost",
		"priceperunit", "retailprice", "priceusd", "price", "prices", "pricing", "cost", "usd", "hr", "hour",
	},
	colCPU:      {"vcpus", "vcpu", "virtualcpus", "cpus", "cpu", "guestcpus", "cores", "numberofcores"},
	colMemory:   {"memorygib", "memorygb", "memoryingb", "memory", "instancememory", "ramgib", "ramgb", "ram", "memgib", "memgb", "mem"},
	colMemoryMi: {"memorymib", "memorymb", "memoryinmb", "rammb"},
	colGPUs:     {"gpucount", "numgpus", "numberofgpus", "acceleratorcount", "gpus", "nvidiacomgpu", "gpu"},
	colModel:    {"gpumodel", "gputype", "acceleratorname", "gpu"},
	colUnit:     {"unit", "unitofmeasure"},
	colCurrency: {"currency", "currencycode"},
}

// otherTerms says, for each of some more columns, which values are not for a shared Linux machine by the hour, on demand.
var otherTerms = map[string]*regexp.Regexp{
	"termtype":        regexp.MustCompile(`reserved`),
	"type":            regexp.MustCompile(`^(reservation|devtestconsumption)$`),
	"tenancy":         regexp.MustCompile(`dedicated|host|reserved`),
	"operatingsystem": regexp.MustCompile(`windows|rhel|red ?hat|suse|ubuntu pro`),
	"os":              regexp.MustCompile(`windows|rhel|red ?hat|suse`),
	"productname":     regexp.MustCompile(`windows`),
	"metername":       regexp.MustCompile(`spot|low priority`),
	"preinstalledsw":  regexp.MustCompile(`sql`),
	"capacitystatus":  regexp.MustCompile(`reservation`),
	"marketoption":    regexp.MustCompile(`block|spot`),
	"purchaseoption":  regexp.MustCompile(`spot|upfront|reserved|preemptible`),
}

var (
	summary       = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|average):?$`)
	oneHour       = regexp.MustCompile(`^(|(1 ?|per |/)?(h|hr|hrs|hour|hours|hourly))$`)
	otherCurrency = regexp.MustCompile(`(?i)[^\P{Sc}$]|[a-rt-z]\$`)
	currencyName  = regexp.MustCompile(`\b(EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD|[Ee]uros?)\b`)
	dollars       = regexp.MustCompile(`(?i)usd|us ?\$|us dollar`)
)

// namesOtherCurrency is false of a title such as "Converted from EUR to USD".
func namesOtherCurrency(title string) bool {
	return (currencyName.MatchString(title) || otherCurrency.MatchString(title)) && !dollars.MatchString(title)
}

// name gives each heading its column. It is nil for a line that is no header.
func name(written []string) []string {
	squeezed, names := make([]string, len(written)), make([]string, len(written))
	for i, heading := range written {
		if squeezed[i] = sheet.Squeeze(heading); otherTerms[squeezed[i]] != nil {
			names[i] = squeezed[i]
		}
	}
	// The GPUs come after their model, so a lone column GPU is their number.
	for _, column := range slices.Sorted(maps.Keys(headings)) {
		if at := slices.IndexFunc(headings[column], func(heading string) bool { return slices.Contains(squeezed, heading) }); at >= 0 {
			names[slices.Index(squeezed, headings[column][at])] = column
		}
	}
	if !slices.Contains(names, colName) || !slices.Contains(names, colPrice) {
		return nil
	}
	return names
}
