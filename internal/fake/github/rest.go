package github

import "net/http"

func (s *Server) answerREST(_ *http.Request, request Request, _ Token) *Reply {
	s.t.Errorf("fake GitHub: %s %s is not modelled", request.Method, request.URL)
	return restError(http.StatusNotFound, "Not Found")
}
