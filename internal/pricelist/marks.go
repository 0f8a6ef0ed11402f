package pricelist

import (
	"fmt"
	"regexp"
)

var (
	decimalComma = regexp.MustCompile(`^[^0-9]*(0,[0-9]{3}|[0-9.]*[0-9],([0-9]{1,2}|[0-9]{4,}))[^0-9.,]*$`)
	threeDigits  = regexp.MustCompile(`^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*$`)
)

// decimalMarks keeps a list from being read in two conventions. Alone, 1.152 is a little over one and 1,152 is over a thousand. Beside 98,32 neither is sure.
type decimalMarks struct{ comma, doubtful string }

func (m *decimalMarks) see(row map[string]string) error {
	for _, column := range []string{colPrice, colCPU, colMemory, colMemoryMi} {
		if cell := row[column]; decimalComma.MatchString(cell) {
			m.comma = cell
		} else if threeDigits.MatchString(cell) {
			m.doubtful = cell
		}
	}
	if m.comma != "" && m.doubtful != "" {
		return fmt.Errorf("%q could be read two ways, since %q has a decimal comma; save the list with decimal points and no thousands separators", m.doubtful, m.comma)
	}
	return nil
}
