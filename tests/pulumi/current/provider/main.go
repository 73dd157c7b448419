// Command provider is the `probe` resource provider. It appends the inputs of every resource it
// is asked to check to the file named by PROBE_LOG, one JSON object a line. Function calls and
// reads go to the file named by PROBE_CALLS in the same form.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

//go:embed schema.json
var schema string

type probe struct {
	rpc.UnimplementedResourceProviderServer
	log sync.Mutex
}

func (*probe) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: "1.0.0"}, nil
}

func (*probe) GetSchema(context.Context, *rpc.GetSchemaRequest) (*rpc.GetSchemaResponse, error) {
	return &rpc.GetSchemaResponse{Schema: schema}, nil
}

func (*probe) Configure(context.Context, *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	return &rpc.ConfigureResponse{AcceptSecrets: true}, nil
}

// record appends one line to the file that the environment variable names, if it names one.
func (p *probe) record(variable string, entry map[string]any) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	p.log.Lock()
	defer p.log.Unlock()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if _, err := file.Write(append(line, '\n')); err != nil {
		return err
	}
	return file.Close()
}

func (p *probe) Check(_ context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	err := p.record("PROBE_LOG", map[string]any{"urn": req.Urn, "inputs": req.News.AsMap()})
	return &rpc.CheckResponse{Inputs: req.News}, err
}

// Invoke answers with the function's own arguments.
func (p *probe) Invoke(_ context.Context, req *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	err := p.record("PROBE_CALLS", map[string]any{"urn": req.Tok, "inputs": req.Args.AsMap()})
	return &rpc.InvokeResponse{Return: req.Args}, err
}

// Diff compares the new inputs with the state, as providers that read values back do.
func (*probe) Diff(_ context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	if reflect.DeepEqual(req.Olds.AsMap(), req.News.AsMap()) {
		return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}, nil
	}
	return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_SOME}, nil
}

func (*probe) Create(_ context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	return &rpc.CreateResponse{Id: "probe", Properties: req.Properties}, nil
}

func (*probe) Update(_ context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	return &rpc.UpdateResponse{Properties: req.News}, nil
}

func (*probe) Delete(context.Context, *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (p *probe) Read(_ context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	if err := p.record("PROBE_CALLS", map[string]any{"urn": req.Urn, "inputs": req.Properties.AsMap()}); err != nil {
		return nil, err
	}
	state, err := structpb.NewValue(readBack(req.Urn, req.Properties.AsMap()))
	if err != nil {
		return nil, err
	}
	return &rpc.ReadResponse{Id: req.Id, Properties: state.GetStructValue(), Inputs: state.GetStructValue()}, nil
}

func serve() error {
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(server *grpc.Server) error {
		rpc.RegisterResourceProviderServer(server, &probe{})
		return nil
	}})
	if err != nil {
		return err
	}
	fmt.Println(handle.Port)
	return <-handle.Done
}

// Pulumi does not stop its plugins on every way out, and a test must leave no server behind.
func exitWithParent(parent int) {
	for os.Getppid() == parent {
		time.Sleep(time.Second)
	}
	os.Exit(0)
}

func main() {
	go exitWithParent(os.Getppid())
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
