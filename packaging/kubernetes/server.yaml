# The front: it holds no index, and asks the search workers.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: server
spec:
  replicas: 2
  selector:
    matchLabels: {app: nearmiss, role: server}
  template:
    metadata:
      labels: {app: nearmiss, role: server}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nearmiss
          image: nearmiss
          args:
            - --config=/etc/nearmiss/nearmiss.toml
            - serve
            - --nats=$(NATS_URL)
            - --listen=0.0.0.0:6477
            - --require-login
            # The ingress must have the TLS.
            - --behind-tls-proxy
            # The Service's names. The ingress's name is in nearmiss.toml.
            - --allow-host=nearmiss
            - --allow-host=nearmiss.$(NAMESPACE)
            - --allow-host=nearmiss.$(NAMESPACE).svc
            - --allow-host=nearmiss.$(NAMESPACE).svc.cluster.local
            - --log-json
          envFrom:
            - configMapRef: {name: nearmiss}
            - secretRef: {name: nearmiss}
            # For mirroring the code hosts' permissions.
            - secretRef: {name: nearmiss-hosts, optional: true}
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: NEARMISS_SESSION_KEY
              valueFrom:
                secretKeyRef: {name: nearmiss-session, key: key}
          ports:
            - {name: http, containerPort: 6477}
          readinessProbe:
            tcpSocket: {port: http}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: sources, mountPath: /etc/nearmiss}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: sources, configMap: {name: nearmiss-sources}}
---
apiVersion: v1
kind: Service
metadata:
  name: nearmiss
spec:
  selector: {app: nearmiss, role: server}
  ports:
    - {name: http, port: 80, targetPort: http}
