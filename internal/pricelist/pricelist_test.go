package pricelist

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"sealift.dev/sealift/internal/workload"
)

func read(text, region string) string {
	list, err := Read("list", []byte(text), region)
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, t := range list.Types {
		parts = append(parts, fmt.Sprint(t.Name, " ", t.Capacity.Cpu(), " ", t.Capacity.Memory(), " ", new(t.Capacity[workload.GPU]), " ", t.HourlyUSD))
	}
	return strings.Join(parts, "; ") + list.Warning
}

func TestAListAsPeopleSaveIt(t *testing.T) {
	const want = "big 96 1152Gi 8 map[eu:32.7726]"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tregion\tcpu\tRAM\tgpu\tprice\r\nbig\teu\t96\t1152\t8\t32.7726\r\n")
	for name, text := range map[string]string{
		"plain":               "instanceType,region,cpu,memory,gpus,hourlyUSD\nbig,eu,96,1152Gi,8,32.7726\n",
		"a web table":         "\ufeffName,API Name,Instance Memory,vCPUs,GPUs,Region,On Demand,Spot\r\nBig One,big,\"1,152.0 GiB\",96 vCPUs,8x A100,eu,$32.772600 hourly,$9 hourly\r\n,,,,,,,\r\n",
		"decimal commas":      "sep=;\nPrices for December;;;;;\nInstance type;Region;vCPU;Memory (GB);GPU count;Price/hr\nbig;eu;96;1152,0;8;32,7726 $\n",
		"notes around it":     "Prices, for December\nname;region;Virtual CPUs;RAM;GPU;GPU Count;Disk;price\nbig;eu;96;1152;A100;8;2.5\" SSD;32,7726\nbig;us;96;1152;A100;8;;Contact sales\nTotal;;192;2304;;16;;32,7726\nAll without tax\n",
		"semicolons in cells": "name,region,cpu,memory,gpus,price,notes\nbig,eu,96,1152,8,32.7726,NVLink; EFA\nbig,eu,96,1152,8,32.7726,NVMe; EBS\n",
		"a thousands point":   "name;region;cpu;memory;gpus;price\nbig;eu;96;1.152,0;8;32,7726\n",
		"a title in quotes":   "\"GPU\" prices, from EUR to USD\n[Internal]\nname,region,cpu,memory,gpus,price\nbig,eu,96,1152,8,32.7726\n",
		"numbered rows":       "[May] prices\n#,name,region,cpu,memory,gpus,price\n1,big,eu,96,1152,8,32.7726\n",
		"UTF-16":              utf16,
		"an offer file": "\"FormatVersion\",\"v1.0\"\nTermType,Unit,PricePerUnit,Currency,Location,Region Code,Instance Type,vCPU,Memory,GPU,Tenancy,Operating System\n" +
			"OnDemand,Hrs,32.7726000000,USD,Europe,eu,big,96,1152 GiB,8,Shared,Linux\nReserved,Hrs,20,USD,Europe,eu,big,96,1152 GiB,8,Shared,Linux\nOnDemand,Hrs,40,USD,Europe,eu,big,96,1152 GiB,8,Shared,Windows\n",
		"a row for each zone": "InstanceType,AcceleratorName,AcceleratorCount,vCPUs,MemoryGiB,Price,Region,AvailabilityZone\nbig,A100,8.0,96.0,1152.0,32.7726,eu,a\nbig,A100,8.0,96.0,1152.0,32.7726,eu,b\nbig,A100,8.0,96.0,1152.0,,us,a\n",
		"a JSON list":         `[{"name": "big", "region": "eu", "cpu": 96, "memoryMb": 1179648, "gpus": 8, "price": 3.27726e1}]`,
		"JSON lines":          `{"name": "big", "region": "eu", "cpu": 96, "memory": "1152GB", "gpus": 8, "price": "32.7726"}` + "\n" + `{"name": "big", "region": "us", "price": null}`,
		"a page of an API": `{"Count": 2, "Items": [{"armSkuName": "big", "armRegionName": "eu", "retailPrice": 32.7726, "type": "Consumption", "cores": 96, "memory": 1152, "gpus": 8},
			{"armSkuName": "big", "armRegionName": "eu", "retailPrice": 9, "type": "Consumption", "meterName": "Big Spot"}]}`,
		"prices by region": `[{"instance_type": "big", "vCPU": 96, "memory": 1152, "GPU": 8, "pricing": {"eu": {"linux": {"ondemand": "32.7726"}}, "us": {"mswin": {"ondemand": "40"}}}}]`,
	} {
		if got := read(text, ""); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestWhatIsLeftOpenIsNeverGuessed(t *testing.T) {
	for _, c := range []struct{ text, region, want string }{
		{"name,price\na,0.0000001\nb,N/A\nc,0\n", "eu", "a 0 0 0 map[eu:0.000001]; b 0 0 0 map[]; c 0 0 0 map[]"},
		{"name,region,price\na,eu,1\nb,us,2\n", "us", "b 0 0 0 map[us:2.00]"},
		{"name,price,gpus,gpu model\na,1,4,tpu-v4\n", "eu", "a 0 0 0 map[eu:1.00]"},
		{"name,price\na,1\n", "", "list:2: it names no region; --region"},
		{"name,price\na,1\nb,€2\n", "eu", `list:3: the price of b is "€2", and must be US dollars an hour`},
		{"name,price\na,$70 monthly\n", "eu", "must be US dollars an hour"},
		{"name,price\na,-1\n", "eu", "not negative"},
		{"name,price,currency\na,1,EUR\n", "eu", `currency is "EUR", and must be USD`},
		{"name,price\na,1\na,2\n", "eu", "list:3: a costs 2.00 in eu, and 1.00 on an earlier line"},
		{"name,price,memory\na,1,lots\n", "eu", `memory is "lots"`},
		{"name,price,memory\na,1,17179869184\n", "eu", `memory is "17179869184", and is too much for one machine`},
		{"name,monthly\na,1\n", "eu", `it needs a column for the instance type and one for the hourly price`},
		{"name,region,price\na,eu,1\n", "us", "no on-demand price for us"},
		{"[{\"name\": \"a\", \"price\": 1},\n3]", "eu", "list:2: each row must be a JSON object"},
		{"name;Price (€/h)\na;2,50\n", "eu", `its prices are in "Price (€/h)"`},
		{"name,price\na,\"$1,200\"\n", "eu", "could be read two ways"},
		{"name,price,unit,Purchase Option\na,0.001,second,\na,30,10 Hours,\na,1,hour,Spot\na,3,1 Hour,\n", "eu", "a 0 0 0 map[eu:3.00]"},
		{"name,price,gpu\na,1,4090\n", "eu", "must be their number"},
		{"name,price,gpu\na,1,40GB A100 x 8\n", "eu", "must be their number"},
		{"name,price,location\na,1,US East (Ohio)\n", "", "must be the code that a class uses"},
		{"name;memory;price\na;1.152;98,32\n", "eu", `list:2: "1.152" could be read two ways, since "98,32" has a decimal comma`},
		{"name;memory;price\na;1.024 GiB;9\nb;1;0,125\n", "eu", `list:3: "1.024 GiB" could be read two ways`},
		{"name;memory;price\na;1,152 GiB;1.006\n", "eu", "a 0 1152Gi 0 map[eu:1.006]"},
		{"All prices in EUR\nname,price\na,1\n", "eu", `list:2: its title is "All prices in EUR", and its prices must be US dollars`},
		{"name;region;price\na;eu;1\nb,eu,2\nNo tax, ever\n", "eu", "another separator: 1, from list:3."},
		{"", "eu", "it needs a column"},
	} {
		if got := read(c.text, c.region); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
