// Package pricelist reads a cloud's instance types and on-demand prices from a list that someone has saved.
// What a list leaves open stays unknown: it makes up no price.
package pricelist

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/sheet"
)

// List is what a file holds.
type List struct {
	// Types are by name.
	Types []sealiftv1alpha1.InstanceType
	// OtherTerms counts the rows that were left out as not on demand by the hour, or not for shared Linux machines. Unpriced counts those with no price.
	OtherTerms, Unpriced int
	// Warning is that of package sheet.
	Warning string
}

type reader struct {
	List
	region string
	types  map[string]*sealiftv1alpha1.InstanceType
	marks  decimalMarks
}

// Read keeps only the prices of one region, if that is given. A list that names no region needs one.
func Read(file string, data []byte, region string) (*List, error) {
	r := &reader{region: region, types: map[string]*sealiftv1alpha1.InstanceType{}}
	var first []string
	// foreign is a title that names another currency.
	var foreign string
	found := false
	warning, err := sheet.Format{Row: r.take, Notes: true, Header: func(written []string) ([]string, error) {
		names := name(written)
		if title := strings.Join(written, " "); names == nil && !found && namesOtherCurrency(title) {
			foreign = strings.TrimSpace(title)
		}
		if found = found || names != nil; len(written) > len(first) {
			first = written
		}
		if at := slices.Index(names, colPrice); at >= 0 && otherCurrency.MatchString(written[at]) {
			return nil, fmt.Errorf("its prices are in %q, and must be US dollars", written[at])
		} else if at >= 0 && foreign != "" && !slices.Contains(names, colCurrency) && !dollars.MatchString(written[at]) {
			return nil, fmt.Errorf("its title is %q, and its prices must be US dollars", foreign)
		}
		return names, nil
	}}.Read(file, data)
	r.Warning = warning
	for _, name := range slices.Sorted(maps.Keys(r.types)) {
		r.Types = append(r.Types, *r.types[name])
	}
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, fmt.Errorf("%s: it needs a column for the instance type and one for the hourly price, such as instanceType and hourlyUSD; its widest line has %q", file, first[:min(len(first), 12)])
	case !slices.ContainsFunc(r.Types, func(t sealiftv1alpha1.InstanceType) bool { return len(t.HourlyUSD) > 0 }):
		return nil, fmt.Errorf("%s: it holds no on-demand price for %s", file, cmp.Or(region, "any region"))
	}
	return &r.List, nil
}

func (r *reader) take(row map[string]string) error {
	for column, other := range otherTerms {
		if other.MatchString(strings.ToLower(row[column])) {
			r.OtherTerms++
			return nil
		}
	}
	if summary.MatchString(row[colName]) {
		return nil
	}
	if !oneHour.MatchString(strings.ToLower(row[colUnit])) {
		r.OtherTerms++
		return nil
	}
	if !strings.EqualFold(cmp.Or(row[colCurrency], "USD"), "USD") {
		return blame(row, colCurrency, errors.New("must be USD"))
	}
	prices, regional := regionalPrices(row[colPrice])
	if !regional {
		prices = map[string]string{cmp.Or(row[colRegion], r.region): row[colPrice]}
	}
	maps.DeleteFunc(prices, func(region, _ string) bool { return r.region != "" && region != r.region })
	if row[colName] == "" {
		r.Unpriced++
	}
	if row[colName] == "" || len(prices) == 0 {
		return nil
	}
	capacity, err := readCapacity(row)
	if err := cmp.Or(err, r.marks.see(row)); err != nil {
		return err
	}
	t := cmp.Or(r.types[row[colName]], &sealiftv1alpha1.InstanceType{Name: row[colName], HourlyUSD: map[string]sealiftv1alpha1.Price{}})
	if r.types[t.Name] = t; len(t.Capacity) == 0 {
		t.Capacity = capacity
	} else if len(capacity) > 0 && !equality.Semantic.DeepEqual(t.Capacity, capacity) {
		return fmt.Errorf("%s has another size than on an earlier line", t.Name)
	}
	for _, region := range slices.Sorted(maps.Keys(prices)) {
		if err := r.price(t, region, prices[region]); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) price(t *sealiftv1alpha1.InstanceType, region, cell string) error {
	hourly, err := readPrice(cell)
	switch price, earlier := sealiftv1alpha1.Price(hourly.Decimal()), t.HourlyUSD[region]; {
	case err != nil:
		return fmt.Errorf("the price of %s is %q, and %w", t.Name, cell, err)
	case hourly == 0:
		r.Unpriced++
	case region == "":
		return errors.New("it names no region; --region says which the prices are for")
	case strings.ContainsAny(region, " ("):
		return fmt.Errorf("its region is %q, and must be the code that a class uses, such as us-east-1", region)
	case earlier != "" && earlier != price:
		return fmt.Errorf("%s costs %s in %s, and %s on an earlier line; keep only the on-demand rows", t.Name, price, region, earlier)
	default:
		t.HourlyUSD[region] = price
	}
	return nil
}
