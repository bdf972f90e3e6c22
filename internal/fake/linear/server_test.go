package linear

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"

	"pullgate/internal/fake/contract"
	"pullgate/internal/fake/contract/validate"
)

func post(t *testing.T, server *Server, authorization, query string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader(string(encode(object{"query": query}))))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", authorization)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestRefusalsChangeNothing(t *testing.T) {
	shop, ops := &Team{Name: "Shop", Key: "SHOP"}, &Team{Name: "Ops", Key: "OPS", Labels: []string{"pager"}}
	server := Start(t, World{
		Teams: []*Team{shop, ops}, LabelGroups: []string{"Area"},
		Tickets: []*Ticket{{Comments: []Comment{{Body: "first"}}}},
	})
	before := server.Ticket("SHOP-1")
	update := func(input string, ids ...any) string {
		return fmt.Sprintf(`mutation { issueUpdate(id: "SHOP-1", input: {`+input+`}) { success } }`, ids...)
	}
	const comment = `mutation { commentCreate(input: {id: %q, issueId: "SHOP-1", body: "again"}) { success } }`
	for _, test := range []struct{ authorization, query, want string }{
		{APIKey, update("stateId: %q", ops.stateID("Done")), "Discrepancy"},
		{APIKey, update("teamId: %q, stateId: %q", ops.id(), shop.stateID("Done")), "Discrepancy"},
		{APIKey, update("addedLabelIds: [%q]", label{name: "Area"}.id()), "group"},
		{APIKey, update("addedLabelIds: [%q]", label{name: "pager", team: ops}.id()), "incorrect team"},
		{APIKey, fmt.Sprintf(comment, before.Comments[0].ID), "already exists"},
		{APIKey, fmt.Sprintf(comment, "seven"), "must be a UUID"},
		{APIKey, fmt.Sprintf(`mutation { issueCreate(input: {id: %q, teamId: %q, title: "x"}) { success } }`, before.ID, ops.id()), "already exists"},
		{APIKey, `{ issues(first: 251) { nodes { id } } }`, "250"},
		{APIKey, `{ issue(id: "SHOP-2") { id } }`, "Entity not found"},
		{"Bearer " + APIKey, update("teamId: %q", ops.id()), "Bearer"},
		{OAuthToken, update("teamId: %q", ops.id()), "AUTHENTICATION_ERROR"},
	} {
		if got := post(t, server, test.authorization, test.query); !strings.Contains(got, test.want) {
			t.Errorf("%s\ngave %s, want %q", test.query, got, test.want)
		}
	}
	server.View(func(world *World) {
		if diff := cmp.Diff([]*Ticket{&before}, world.Tickets); diff != "" {
			t.Error(diff)
		}
	})
}

func TestListsPageAtFiftyAndHideTheArchived(t *testing.T) {
	world := World{Tickets: []*Ticket{{Identifier: "OLD-1", Archived: true}}}
	for range 51 {
		world.Tickets = append(world.Tickets, &Ticket{})
	}
	got := post(t, Start(t, world), APIKey, `{ some: issues { nodes { identifier } pageInfo { hasNextPage } } }`)
	if strings.Count(got, "GHC-") != 50 || strings.Contains(got, "OLD-1") || !strings.Contains(got, `"hasNextPage":true`) {
		t.Error(got)
	}
}

func TestWorldDecodesFromYAML(t *testing.T) {
	var world World
	const text = "labelGroups: [Area]\ntickets:\n- {identifier: PAY-4, labels: [urgent], links: [{url: 'https://example.com'}]}"
	if err := yaml.UnmarshalWithOptions([]byte(text), &world, yaml.Strict()); err != nil {
		t.Fatal(err)
	}
	got := post(t, Start(t, world), APIKey, `{ issue(id: "PAY-4") { team { key } state { name } labels { nodes { name } } attachments { nodes { url } } } }`)
	for _, want := range []string{`"key":"PAY"`, "Triage", "urgent", "example.com"} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestModelledSchemaIsPartOfThePublishedOne(t *testing.T) {
	contract.Path(t, "contracts")
	published, err := validate.LinearGraphQL()
	if err != nil {
		t.Fatal(err)
	}
	for name, ours := range modelled().Types {
		theirs := published.Types[name]
		if theirs == nil {
			t.Fatalf("Linear has no type %s", name)
		}
		for _, field := range ours.Fields {
			if other := theirs.Fields.ForName(field.Name); other == nil || other.Type.String() != field.Type.String() {
				t.Errorf("Linear has no field %s.%s of type %s", name, field.Name, field.Type)
			}
		}
	}
}
